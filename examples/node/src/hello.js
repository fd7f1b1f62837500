const semver = require("semver");

// Fission's entry point. Answers ?version=1.2.3 with the next minor version.
module.exports = async function (context) {
  const version = context.request.query.version ?? "1.2.3";
  const next = semver.inc(version, "minor");
  if (next === null) {
    return { status: 400, body: "version must look like 1.2.3\n" };
  }
  return { status: 200, body: `after ${semver.clean(version)} comes ${next}\n` };
};
