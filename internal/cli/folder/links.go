package folder

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// mostLinks ends a chain of links that leads back to its start.
const mostLinks = 8

// targetOutside is where a relative link leads, if that is outside the folder and may be taken. Any other link is packed as a link.
func (p *packer) targetOutside(link string) string {
	text, err := os.Readlink(link)
	if err != nil || filepath.IsAbs(text) || p.links == mostLinks || isBelow(filepath.Join(filepath.Dir(link), text), p.root) {
		return ""
	}
	target, err := filepath.EvalSymlinks(link)
	if err != nil || !p.mayTake(target) {
		return ""
	}
	return target
}

// mayTake keeps to the repository. Without one to go by, it refuses a folder that holds this one, and hidden names such as .ssh.
func (p *packer) mayTake(target string) bool {
	top := p.root
	for range p.above {
		top = filepath.Dir(top)
	}
	if isRepository(top) {
		return isBelow(target, top)
	}
	way, err := filepath.Rel(p.root, target)
	isHidden := func(name string) bool { return name != ".." && strings.HasPrefix(name, ".") }
	return err == nil && !isBelow(p.root, target) && !slices.ContainsFunc(strings.Split(filepath.ToSlash(way), "/"), isHidden)
}

// linkText shortens a link that leaves the folder only to come back, since the archive lacks the way round.
func (p *packer) linkText(link string) (string, error) {
	text, err := os.Readlink(link)
	dir := filepath.Dir(link)
	below, _ := filepath.Rel(p.root, dir) // both are absolute
	if target := filepath.Join(dir, text); err == nil && !filepath.IsAbs(text) && isBelow(target, p.root) &&
		!filepath.IsLocal(filepath.Join(below, text)) {
		text, err = filepath.Rel(dir, target)
	}
	return filepath.ToSlash(text), err
}

func isBelow(name, folder string) bool {
	way, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(way)
}

// addTarget packs what a link leads to under the link's name, by the ignore files of the place where that lies.
func (p *packer) addTarget(ctx context.Context, name, target string) error {
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	inherited, above, err := rulesAbove(target)
	if err != nil {
		return err
	}
	for depth := range above {
		if above[depth] == ".git" || inherited.judge(above[:depth+1], depth+1 < len(above) || info.IsDir()) != keep {
			p.LeftOut = append(p.LeftOut, name)
			return nil
		}
	}
	p.Linked = append(p.Linked, name)
	if err := p.add(name, target, info); err != nil || !info.IsDir() {
		return err
	}
	inner := *p
	inner.root, inner.prefix, inner.above, inner.links = target, name, above, p.links+1
	return inner.addFolder(ctx, nil, inherited)
}
