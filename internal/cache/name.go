package cache

import (
	"bytes"
	"crypto/sha256"

	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
)

// format is the version of all that the cache stores. It names the folder on
// disk and is part of every record's name, so versions never read each other's files.
const format = "v1"

// A name says where a file of the cache is, and how to tell that it is whole.
type name struct {
	folder string // "cas" for a blob, "ac" for a record, as in Bazel's layout
	sum    digest.Sum
}

func blobName(sum digest.Sum) name { return name{"cas", sum} }
func recordName(key Key) name      { return name{"ac", digest.OfStrings(format, key.String())} }

// seal returns the file that holds data. A blob's name is its digest. A record
// starts with a digest of its name and data, so that it is no good if it is cut
// short, altered, or found under another name.
func (n name) seal(data []byte) []byte {
	if n.folder == "cas" {
		return data
	}
	return append(n.header(data), data...)
}

// unseal returns the data in a file, and whether the file is whole.
func (n name) unseal(file []byte) ([]byte, bool) {
	if n.folder == "cas" {
		return file, digest.Of(file) == n.sum
	}
	_, data, _ := bytes.Cut(file, []byte("\n"))
	return data, bytes.HasPrefix(file, n.header(data))
}

func (n name) header(data []byte) []byte {
	h := sha256.New()
	h.Write(n.sum[:])
	h.Write(data)
	return []byte(digest.Sum(h.Sum(nil)).String() + "\n")
}
