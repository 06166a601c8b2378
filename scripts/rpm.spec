# SPDX-License-Identifier: GPL-2.0-only
# scripts/rpm adds the version, the packager and the change log.
%global module amd-brs-ext
%global debug_package %{nil}
%global _build_id_links none

Name:           %{module}-dkms
Version:        %{release_number}
Release:        1%{?dist}
Summary:        Branch sampling and IBS for perf on AMD Zen processors
License:        GPL-2.0-only
Group:          System Environment/Kernel
Source0:        %{module}-%{version}.tar.gz
ExclusiveArch:  x86_64
BuildRequires:  gcc make
Requires:       dkms gcc make
Requires(preun): dkms
Recommends:     kernel-devel perf

%description
This kernel module gives perf branch records on AMD Zen processors, on
kernels whose own driver does not, and IBS samples for a single task and a
normal user.

The package holds the module's source, which DKMS builds for each installed
kernel, its public headers and the command that checks a machine.

%prep
%setup -q -n %{module}-%{version}

%build
# The module is built on the machine that installs it.

%install
export CFLAGS="%{optflags} -fPIE" LDFLAGS="-pie -s -Wl,-z,relro,-z,now"
bash -c '. scripts/lib.sh; install_tools "$0" %{_prefix}
	copy_module_sources "$0%{_usrsrc}/$PACKAGE-$VERSION"' %{buildroot}
gzip -9n %{buildroot}%{_mandir}/man1/%{module}.1

# This runs after an older version has gone, so an upgrade or a reinstall ends with ours.
# A kernel that is too old, or whose headers have gone, must not fail the transaction.
%posttrans
dkms status -m %{module} -v %{version} | grep -q . || dkms add -m %{module} -v %{version}
for headers in /lib/modules/*/build/Makefile; do
	kernel=${headers#/lib/modules/}
	[ ! -e "$headers" ] || dkms install -m %{module} -v %{version} -k "${kernel%%%%/*}" || :
done

%preun
dkms remove -m %{module} -v %{version} --all || :

%files
%license LICENSE
%doc README.md CHANGELOG.md docs
%{_bindir}/%{module}
%{_mandir}/man1/%{module}.1*
%{_includedir}/amd_brs_ext
%{_usrsrc}/%{module}-%{version}
