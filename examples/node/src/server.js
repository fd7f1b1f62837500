// Serves the function where there is no Fission. `npm start` runs this file.
const http = require("node:http");
const hello = require("./hello");

http
  .createServer(async (request, response) => {
    const query = Object.fromEntries(new URLSearchParams(request.url.split("?")[1]));
    const { status, body } = await hello({ request: { query } });
    response.writeHead(status).end(body);
  })
  .listen(process.env.PORT);
