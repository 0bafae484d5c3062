package launcher

import (
	"syscall"
	"unsafe"
)

// From linux/landlock.h, prctl.h, capability.h and fcntl.h. The libraries that
// wrap these calls are initialised too late for the launcher to wait for them.
const (
	sysCreateRuleset = 444
	sysAddRule       = 445
	sysRestrictSelf  = 446

	createRulesetVersion = 1
	rulePathBeneath      = 1
	prSetNoNewPrivs      = 38
	capabilityVersion3   = 0x20080522
	oPath                = 0x200000
)

// LandlockABI returns the version of Landlock that the kernel offers, or zero.
func LandlockABI() int {
	version, _, errno := syscall.RawSyscall(sysCreateRuleset, 0, 0, createRulesetVersion)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// confine binds the calling thread, and whatever it executes, to the ruleset.
func confine(l Landlock) error {
	if l.FS|l.Net|l.Scoped == 0 {
		return nil
	}
	attr := [3]uint64{uint64(l.FS), uint64(l.Net), uint64(l.Scoped)}
	ruleset, _, errno := syscall.RawSyscall(sysCreateRuleset, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return failed("create a Landlock ruleset", errno)
	}
	for _, grant := range l.Grants {
		if err := grant.addTo(ruleset); err != nil {
			return failed("allow "+grant.Path, err)
		}
	}
	if err := dropPrivileges(); err != nil {
		return failed("drop privileges", err)
	}
	if _, _, errno := syscall.RawSyscall(sysRestrictSelf, ruleset, 0, 0); errno != 0 {
		return failed("enforce the Landlock ruleset", errno)
	}
	return nil
}

func (g Grant) addTo(ruleset uintptr) error {
	fd, err := syscall.Open(g.Path, oPath|syscall.O_NOFOLLOW|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil // what cannot be opened stays denied
	}
	defer syscall.Close(fd)
	attr := struct {
		access uint64
		fd     int32
	}{uint64(g.Access), int32(fd)}
	_, _, errno := syscall.RawSyscall6(sysAddRule, ruleset, rulePathBeneath, uintptr(unsafe.Pointer(&attr)), 0, 0, 0)
	return asError(errno)
}

// dropPrivileges leaves even root with no capability and no way to regain one.
func dropPrivileges() error {
	if _, _, errno := syscall.RawSyscall6(syscall.SYS_PRCTL, prSetNoNewPrivs, 1, 0, 0, 0, 0); errno != 0 {
		return errno
	}
	header, none := [2]uint32{capabilityVersion3}, [6]uint32{}
	_, _, errno := syscall.RawSyscall(syscall.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&none)), 0)
	return asError(errno)
}

func asError(errno syscall.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}
