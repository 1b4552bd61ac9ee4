package catalog

import (
	"os"
	"path"
	"slices"
)

// commitFileByFile is for file systems that cannot exchange folders. Every file
// is still whole. The manifest is the last to come of those that meshd reads, and
// the first to go. The receipt changes after all, so that it outlives the files
// that it lets us delete.
func (ch *change) commitFileByFile() error {
	var steps []func() error
	remove := func(name string) {
		steps = append(steps, func() error {
			err := ch.disk.Remove(ch.live + "/" + name)
			if dir := path.Dir(name); dir != "." {
				_ = os.Remove(ch.live + "/" + dir) // only if it is empty
			}
			return err
		})
	}
	move := func(name string) { steps = append(steps, func() error { return ch.move(name) }) }
	barrier := func() { steps = append(steps, func() error { return ch.disk.SyncTree(ch.live) }) }

	for _, name := range ch.doomed {
		if name == ManifestFile || !slices.Contains(ch.Drop, name) {
			remove(name)
		}
	}
	for _, f := range ch.Files {
		if f.Name != ManifestFile {
			move(f.Name)
		}
	}
	if barrier(); ch.Files != nil {
		move(ManifestFile)
	}
	for _, name := range ch.doomed {
		if name != ReceiptFile && slices.Contains(ch.Drop, name) {
			remove(name)
		}
	}
	if ch.Files != nil {
		move(ReceiptFile)
	} else {
		remove(ReceiptFile)
	}
	barrier()
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
