package artifact

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"os"
)

// commentLengthBytes is the size of the field that precedes a zip's comment.
const commentLengthBytes = 2

// ComputeChecksum returns the hex SHA-256 that the archive in file would have with manifest in place of its own, or with none for nil.
// It returns "" if file has no manifest.
//
// The same files always pack to the same bytes before the comment. So two archives have the same files
// if one has the other's checksum once it is given the other's manifest.
func ComputeChecksum(file io.ReaderAt, size int64, manifest *Manifest) (string, error) {
	oldComment, err := readComment(file, size)
	if err != nil || ParseComment(oldComment) == nil {
		return "", err
	}
	newComment := ""
	if manifest != nil {
		newComment, err = manifest.FormatComment()
		if err != nil {
			return "", err
		}
	}
	entries := io.NewSectionReader(file, 0, size-int64(len(oldComment))-commentLengthBytes)
	trailer := append(binary.LittleEndian.AppendUint16(nil, uint16(len(newComment))), newComment...)
	hash := sha256.New()
	_, err = io.Copy(hash, io.MultiReader(entries, bytes.NewReader(trailer)))
	if err != nil {
		return "", fmt.Errorf("hashing the archive: %w", err)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// RemoveManifest deletes the comment of the zip in file, and returns the new size.
func RemoveManifest(file *os.File, size int64) (int64, error) {
	comment, err := readComment(file, size)
	if err != nil || comment == "" {
		return size, err
	}
	newSize := size - int64(len(comment))
	_, err = file.WriteAt(make([]byte, commentLengthBytes), newSize-commentLengthBytes)
	if err != nil {
		return 0, fmt.Errorf("clearing the length of the zip comment: %w", err)
	}
	return newSize, file.Truncate(newSize)
}
