/* SPDX-License-Identifier: GPL-2.0-only */
External (\_SB.CPUS.CXXX, ProcessorObj)
Scope (\_SB.CPUS.CXXX)
{
	Name (_CST, Package () {
		1,
		Package () { ResourceTemplate () { Register (FFixedHW, 0, 0, 0) }, 1, 1, 1000 }
	})
}
