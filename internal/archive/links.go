package archive

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"
)

const maxLinkChain = 255

var (
	errLongChain = errors.New("passes through too many other links")
	errLoops     = errors.New("loops")
)

// leadsOut has the last link of a chain, which is the one to mend.
type leadsOut struct{ link *node }

func (leadsOut) Error() string { return "leads out of the source" }

// inVirtualenv reports whether a link is one that Python has made to the machine that it ran on.
func inVirtualenv(link, root *node) bool {
	for dir := link.parent; dir != root.parent; dir = dir.parent {
		if dir.find([]string{"pyvenv.cfg"}) != nil || dir.find([]string{"bin", "activate_this.py"}) != nil {
			return dir != root || slices.Contains([]string{"bin", "lib64"}, link.parent.name)
		}
	}
	return false
}

func newLink(name, target string) (*node, error) {
	if target == "" || len(target) > maxPathBytes || strings.ContainsRune(target, 0) {
		return nil, invalid("the archive's link %s has no usable target; remove it", quote(name))
	}
	return &node{kind: kindLink, target: strings.Clone(target)}, nil
}

// place is where a path ends: at a node, or some elements below it that the archive lacks and a build might create.
type place struct {
	at      *node
	missing int
}

type resolution struct {
	place place
	err   error
}

// linkResolver follows links as the kernel will, in the index alone. Each link is followed once.
type linkResolver struct {
	root  *node
	known map[*node]resolution
}

func (r *linkResolver) resolve(link *node, chain int) (place, error) {
	if known, ok := r.known[link]; ok {
		return known.place, known.err
	}
	if chain > maxLinkChain {
		return place{}, errLongChain
	}
	r.known[link] = resolution{err: errLoops}
	end, err := r.follow(link, chain)
	r.known[link] = resolution{end, err}
	return end, err
}

func (r *linkResolver) follow(link *node, chain int) (place, error) {
	if path.IsAbs(link.target) {
		return place{}, leadsOut{link}
	}
	p := place{at: link.parent}
	for part := range strings.SplitSeq(link.target, "/") {
		switch child := p.at.children[part]; {
		case part == "" || part == ".":
		case part == ".." && p.missing > 0:
			p.missing--
		case part == ".." && p.at == r.root:
			return place{}, leadsOut{link}
		case part == "..":
			p.at = p.at.parent
		case p.missing > 0 || child == nil:
			p.missing++
		case child.kind == kindLink:
			var err error
			if p, err = r.resolve(child, chain+1); err != nil {
				return place{}, err
			}
		default:
			p.at = child
		}
	}
	return p, nil
}

// createLinks makes the links below root. It runs last, so that nothing is ever written through one.
func createLinks(stage *os.Root, root *node) error {
	resolver := linkResolver{root: root, known: map[*node]resolution{}}
	var dropped []*node
	err := root.walk(func(n *node) error {
		if n.kind != kindLink {
			return nil
		}
		_, err := resolver.resolve(n, 0)
		out, isOut := errors.AsType[leadsOut](err)
		switch {
		case isOut && inVirtualenv(out.link, root):
			dropped = append(dropped, n)
			return nil
		case isOut:
			n = out.link
		case err == nil || errors.Is(err, errLoops): // a loop reaches nothing, so it is as harmless as a link that dangles
			return stage.Symlink(n.target, n.path())
		}
		return invalid("the archive's link %s to %s %v; replace it with the file itself, or remove it", quote(n.path()), quote(n.target), err)
	})
	for _, link := range dropped {
		delete(link.parent.children, link.name)
	}
	return err
}
