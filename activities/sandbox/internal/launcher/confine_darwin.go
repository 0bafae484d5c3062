package launcher

// confine leaves the work to sandbox-exec, which the launcher becomes.
func confine(Landlock) error { return nil }

// LandlockABI is zero: only Linux has Landlock.
func LandlockABI() int { return 0 }
