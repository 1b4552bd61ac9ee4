package bench

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A group is one case's times: ours, ninja's with our recipe, and with the C tool's.
type group struct {
	name  string
	times [3]time.Duration
}

// chart draws groups as SVG. The cases differ a thousandfold, so each has its own scale.
func chart(groups []group) string {
	const width, left, span, top, bar, pitch = 760, 250, 430, 52, 15, 66
	names := [3]string{"mesh-build-programs", "ninja, our link recipe", "ninja, the C tool's recipe"}
	colours := [3]string{"#0b6bcb", "#8a939c", "#c9ced3"}
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" fill="#1f2328">`+"\n", width, top+pitch*len(groups)+20)
	b.WriteString(`<rect width="100%" height="100%" fill="#fff"/>` + "\n")
	for i, name := range names {
		fmt.Fprintf(&b, `<rect x="%d" y="14" width="13" height="13" fill="%s"/><text x="%d" y="25">%s</text>`+"\n", 90+200*i, colours[i], 110+200*i, name)
	}
	for row, g := range groups {
		y := top + pitch*row
		fmt.Fprintf(&b, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", left-12, y+2*bar-2, g.name)
		for i, t := range g.times {
			length := max(1, int(span*t/slices.Max(g.times[:])))
			fmt.Fprintf(&b, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/><text x="%d" y="%d">%s</text>`+"\n",
				left, y+i*(bar+1), length, bar, colours[i], left+length+6, y+i*(bar+1)+bar-3, duration(t))
		}
	}
	fmt.Fprintf(&b, `<text x="%d" y="%d" fill="#59636e">Median wall time; shorter is better. Each case has its own scale.</text>`+"\n</svg>\n", left, top+pitch*len(groups)+6)
	return b.String()
}
