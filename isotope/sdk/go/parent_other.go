//go:build !linux

// Only Linux can tie the engine's life to this program's. Elsewhere the package still builds, and writes plans.

package isotope

import "syscall"

func endWithParent() *syscall.SysProcAttr {
	return nil
}
