// Ties the engine's life to this program's.

package isotope

import "syscall"

// endWithParent has the kernel stop the engine even if this program is killed.
func endWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
}
