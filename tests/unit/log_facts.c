#include <string.h>

#include "log/rules.h"
#include "report/report.h"
#include "tests/lib/log.h"
#include "tests/lib/unit.h"
#include "util/text.h"

#define TORCH "python.package.torch"
#define IPEX "python.package.intel-extension-for-pytorch"
#define A770 "Intel(R) Arc(TM) A770 Graphics"
#define LSPCI_A770                                                                                 \
    "03:00.0 VGA compatible controller [0300]: Intel Corporation DG2 [Arc A770] [8086:56a0] (rev " \
    "08)\n"

/*
 * A text, and what it must give, joined by ';': "NAME=VALUE", where "?" is unknown and "none" is
 * absent; "N:NAME=VALUE" for device.NAME of the device log:N; and "devices=N".
 */
/* clang-format off */
static const char *const cases[][2] = {
    /* Environment reports. */
    {"PyTorch version: 2.9.0+xpu\nCUDA used to build PyTorch: None\n"
     "OS: Ubuntu 24.04.3 LTS (x86_64)\nLibc version: glibc-2.39\n"
     "Python version: 3.12.3 (main) [GCC 13.3.0]\n"
     "Python platform: Linux-6.14.0-29-generic-x86_64-with-glibc2.39\nIs XPU available: True\n"
     "Intel GPU driver version:\n* libze1:\t1.24.1-1~24.04~ppa1\n"
     "* intel-opencl-icd:\t25.31.34666.3-1~24.04\nIntel GPU models onboard:\n"
     "* Intel(R) Arc(TM) B580 Graphics\nIntel GPU models detected:\n"
     "* [0] _XpuDeviceProperties(name='Intel(R) Arc(TM) B580 Graphics', platform_name='Intel(R) "
     "oneAPI Unified Runtime over Level-Zero', type='gpu', device_id=0xE20B, "
     "driver_version='1.6.34666+3', total_memory=1024MB, has_fp64=1)\n"
     "Model name:      Intel(R) Core(TM) Ultra 7 265K\n[pip3] pytorch-triton-xpu==3.5.0\n"
     "[conda] mkl   2025.2.0   pypi_0    pypi",
     TORCH "=2.9.0+xpu;torch.build=xpu;os.kind=linux;os.id=ubuntu;os.version=24.04;os.glibc=2.39;"
     "python.version=3.12.3;kernel.version=6.14.0-29-generic;loader.version=1.24.1;"
     "runtime.version=25.31.34666.3;package.libze1=1.24.1-1~24.04~ppa1;"
     "python.package.pytorch-triton-xpu=3.5.0;python.package.mkl=2025.2.0;log.intel_gpu=true;"
     "log.other_stack=none;devices=1;0:pci_id=8086:e20b;0:level_zero=true;0:fp64_advertised=true;"
     "0:memory_bytes=1073741824"},
    {"PyTorch version: 2.1.0a0+cxx11.abi\nPyTorch CXX11 ABI: Yes\nIPEX version: 2.1.10+xpu\n"
     "IGC version: 2024.0.2 (2024.0.2.1)\nDPCPP runtime version: 2024.0\n"
     "[0] _DeviceProperties(name='" A770 "', platform_name='Intel(R) Level-Zero', "
     "support_fp64=0)\nIntel OpenCL ICD version: 23.35.27191.42-775~22.04\n"
     "Level Zero version: 1.3.27191.42-775~22.04",
     IPEX "=2.1.10+xpu;python.ipex_matches_torch=true;torch.cxx11_abi=true;torch.build=?;"
     "igc.version=?;loader.version=?;oneapi.version=2024.0;runtime.version=23.35.27191.42;"
     "devices=1;0:variant=dg2-g10;0:fp64_advertised=false"},
    {"torch   2.10.0\nintel_extension_for_pytorch   2.1.10+xpu", "python.ipex_matches_torch=false"},
    {"Python platform: Windows-11-10.0.26100-SP0\nIntel GPU driver version:\n"
     "* 32.0.101.6881 (20250604000000.******+***)",
     "os.kind=windows;windows.driver=32.0.101.6881"},
    {"Level Zero loader version    : 1.32.0\nLevel Zero driver version    : 26.35.39758.10-0\n"
     "Intel Graphics Compiler (IGC): 2.41.5\nGPU 0: Intel(R) Arc(TM) Pro B60 Graphics\n"
     "GPU 1: Intel(R) Arc(TM) Pro B60 Graphics",
     "loader.version=1.32.0;runtime.version=26.35.39758.10;igc.version=2.41.5;devices=2;"
     "1:variant=bmg-g21"},
    {"### GPU Driver Version\n\n- [ ] 31.0.101.4885\n- [X] 31.0.101.5186\n### Card\n* [ ] Arc A770\n"
     "* [x] Arc B580\n### Operating system\n- [ ] Windows 11\n- [x] Ubuntu 24.04\n- [ ] on WSL2",
     "windows.driver=31.0.101.5186;os.kind=linux;os.id=ubuntu;devices=1;0:variant=bmg-g21"},
    {"### Kernel\n<!-- Run uname -r:\nKernel: 6.8.0-31-generic\nGPU: Arc A770\n-->\n6.14.0-1-generic",
     "kernel.version=6.14.0-1-generic;devices=0"},
    {"Device-1: Intel DG2 [Arc A580] driver: xe v: kernel<br>torch   2.5.1",
     "0:driver=xe;" TORCH "=2.5.1"},
    {"- Device-1: Intel DG2 [Arc A580] driver: xe v: kernel\n2. torch   2.5.1\n"
     "\u2022 ii  libze1:amd64  1.16.1-1build1  amd64",
     "0:driver=xe;" TORCH "=2.5.1;loader.version=1.16.1"},
    {"<!-- Your card --> Arc A770", "devices=1"},
    {"### Other Linux Distribution\n\nDebian 13\n### oneAPI Version (if applicable)\n\n2025.2.1\n"
     "### Last Known Working Driver Version\n\n25.13.33276.16",
     "os.id=debian;os.version=13;oneapi.version=2025.2.1;runtime.version=?"},
    {"### Machine\n| Part | Version |\n|---|---|\n| OS | Ubuntu 24.04 |\n| **IGC** | `2.20.3` |\n"
     "| libze-intel-gpu1 | 25.40.35563.4 |\n| Level Zero loader | 1.24.2 |\n| torch | 2.9.0+xpu |",
     "os.id=ubuntu;igc.version=2.20.3;runtime.version=25.40.35563.4;loader.version=1.24.2;"
     TORCH "=2.9.0+xpu"},
    {"| Part | Good | Bad |\n| IGC | 2.18.5 | 2.20.3 |\n| torch | 2.8.0 | 2.9.0 |",
     "igc.version=?;" TORCH "=?"},
    {"- **oneAPI:** 2025.2\n- **GMM:** 22.8.1\n- IGC: 2.20.3\n- Level Zero loader: 1.6.35096",
     "oneapi.version=2025.2;gmmlib.version=22.8.1;igc.version=2.20.3;loader.version=?"},
    {"torch=2.3.1+cxx11.abi\nipex=2.3.110+xpu", TORCH "=2.3.1+cxx11.abi;" IPEX "=2.3.110+xpu"},
    {"** Platform: Windows", "os.kind=windows"},
    {"### GPU Driver Version [Required]\n\n31.0.101.4885\n\n### Operating systems\n\nWindows\n"
     "### Graphic Card\n\nAcme A750 OC",
     "windows.driver=31.0.101.4885;os.kind=windows;devices=1;0:variant=dg2-g10"},
    {"- **OS**: Arch Linux\n| Kernel | x |\n- **Kernel:** `6.12.8-arch1-1`",
     "os.id=arch;kernel.version=6.12.8-arch1-1"},

    {"i+ | intel-opencl | package | 25.18.33578.6-1.1 | x86_64 | Main\n"
     "   | level-zero   | package | 1.21.9-1.1 | x86_64 | Main",
     "runtime.version=25.18.33578.6;loader.version=?"},
    {"intel-igc-libs-2.11.7-1.fc42.x86_64", "igc.version=2.11.7"},
    {"libze1:\n  Installed: 1.21.9.0-1136~24.04\n  Candidate: 1.24.1-1\n"
     "intel-opencl-icd:\n  Installed: (none)\n  Candidate: 25.31.34666.3-1\n"
     "curl:\n  Installed: 8.5.0-2", "loader.version=1.21.9.0;runtime.version=?"},
    {"`PyTorch version: 2.9.0+xpu`", TORCH "=2.9.0+xpu"},

    {"(env) root@box:/src# python a.py", "user.root=true"},
    {"File \"/root/venv/a.py\", line 3", "user.root=true"},
    {"[root@box ~]# clinfo\n[worker@box src]$ clinfo", "user.root=?"},
    {"runner process has terminated: exit status 0xc0000409", "os.kind=windows"},

    /* Intel's driver looks for WSL's library on every machine. */
    {"openat(AT_FDCWD, \"/usr/lib/wsl/lib/libdxcore.so\", O_RDONLY) = -1 ENOENT (No such file)\n"
     "access(\"/.dockerenv\", F_OK) = -1 ENOENT (No such file)", "os.kind=?;os.container=?"},
    {"     712:\tfile=/usr/lib/wsl/lib/libdxcore.so [0];  dynamically loaded by a.so [0]\n"
     "     712:\t  trying file=/usr/lib/wsl/lib/libdxcore.so", "os.kind=?"},
    {"openat(AT_FDCWD, \"/usr/lib/wsl/lib/libdxcore.so\", O_RDONLY) = 3", "os.kind=wsl2"},
    {"     712:\tcalling init: /usr/lib/wsl/lib/libdxcore.so", "os.kind=wsl2"},

    /* The kernel gives this id to Ponte Vecchio as well. */
    {"00:02.0 VGA compatible controller [0300]: Intel Corporation Atom Processor D2xxx/N2xxx "
     "Integrated Graphics Controller [8086:0be1] (rev 09)", "devices=1;0:platform=?"},

    {"GPU: AMD Radeon 7900XTX", "log.other_stack=rocm"},
    {"no kernel for gfx1030", "log.other_stack=rocm"},
    {"AMD Radeon Graphics, genX_gfx125.c", "log.other_stack=none"},

    {">>> print(torch.__version__)\n2.3.0+cu121", TORCH "=2.3.0+cu121;torch.build=cuda"},
    {">>> import torch; torch.__version__\n'2.9.0+xpu'", TORCH "=2.9.0+xpu"},
    {"$ python -c 'import torch; print(torch.__version__)'\n2.9.0+xpu", TORCH "=2.9.0+xpu"},
    {">>> print(ipex.__version__); print(torch.__version__)\n2.1.10+xpu", TORCH "=?"},
    {">>> print(intel_extension_for_pytorch.__version__)\n2.1.10+xpu", TORCH "=?"},
    {"Initializing an engine with device_config=xpu", "log.intel_gpu=true"},
    {"Ultra 7-155H\nNo XPU devices are available", "devices=1;0:platform=mtl"},
    {"BMG runner\nNo XPU devices are available", "devices=1;0:platform=bmg"},

    {"07:00.0 VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI] Cezanne",
     "log.other_stack=rocm"},
    {"07:00.0 VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI] Cezanne\n"
     LSPCI_A770, "log.other_stack=none"},
    {"sycl::exception\nBuild program log for 'NVIDIA T400':", "log.other_stack=cuda"},

    {"- torch      2.1.0a0+git1234567", TORCH "=2.1.0a0+git1234567"},
    {"$ uname -r\n\r 10%|#  | 1/10\r6.14.0", "kernel.version=6.14.0"},

    {"$ export ZE_AFFINITY_MASK=7\n$ unset ZE_AFFINITY_MASK", "env.ZE_AFFINITY_MASK=?"},
    {"PS C:\\llama> .\\llama-cli.exe", "os.kind=windows"},
    {"PS C:\\> ssh lab\n./a: error while loading shared libraries: libsvml.so", "os.kind=?"},
    {"Checking if XPU platform is available\nExpected one of cpu, cuda, ipu, xpu, hip",
     "log.intel_gpu=false"},
    {"PyTorch version: 2.6.0+cu124\nGPU 0: NVIDIA A100\nif torch.xpu.is_available():",
     "log.intel_gpu=false;log.other_stack=cuda"},
    {"PyTorch version: 2.6.0+cu124\nRTX 4060 and Iris Xe\ntorch.xpu.is_available() is False",
     "log.intel_gpu=true;log.other_stack=none"},
    {"OS: macOS 15.3\nusage: main.py [--oneapi-device-selector X]", "log.other_stack=mac"},

    /* Device listings. */
    {"00:02.0 VGA compatible controller: Intel Corporation JasperLake [UHD Graphics] (rev 01)",
     "devices=1;0:legacy=true"},
    {"00:02.0 VGA compatible controller: Intel Corporation Iris Plus Graphics G7", "0:legacy=true"},
    {"00:02.0 VGA compatible controller: Intel Corporation Iris Graphics 540", "0:variant=skl"},
    {"00:02.0 VGA compatible controller: Intel Corporation Iris Graphics 6100", "0:variant=?"},
    {"03:00.0 Display controller: Intel Corporation DG2 [Iris Xe MAX A200M]", "0:platform=dg2"},
    {"[opencl:gpu:0] Intel(R) OpenCL Graphics, Intel(R) Iris(R) Pro Graphics P580", "0:variant=skl"},
    {"CPU: Xeon (Ice Lake-SP), built with -march=skylake\nsycl-ls", "devices=0"},
    {"i915 0000:00:02.0: [drm] GPU HANG: ecode 9:1:85dffffb", "devices=1;0:generation=Gen9"},
    {"i915 0000:00:02.0: [drm] GPU HANG: ecode 12:1:85dffffb", "devices=1;0:generation=?"},
    {"OpenGL renderer string: Mesa Intel(R) UHD Graphics (CML GT2)", "devices=1;0:legacy=true"},
    {"OpenGL renderer string: Mesa Intel(R) UHD Graphics (TGL GT1)\n"
     "[opencl:gpu:0] Intel(R) OpenCL Graphics, Intel(R) UHD Graphics 3.0",
     "devices=1;0:variant=tgl;0:opencl=true"},
    {LSPCI_A770 "\tCapabilities: [420 v1] Physical Resizable BAR\n"
     "\t\tBAR 2: current size: 16GB, supported: 256MB 16GB\n"
     "\tCapabilities: [220 v1] Virtual Resizable BAR\n"
     "\t\tBAR 2: current size: 256MB, supported: 256MB",
     "0:bar_bytes=17179869184;0:small_bar=?;0:address=0000:03:00.0"},
    {LSPCI_A770 "\tRegion 2: Memory at c0000000 (64-bit, prefetchable) [size=256M]\n"
     LSPCI_A770 "\tRegion 2: Memory at 4000000000 (64-bit, prefetchable) [size=16G]",
     "0:bar_bytes=?;0:small_bar=?"},
    {"  Device Name    " A770 "\n  Double-precision Floating-point support    (n/a)\n"
     "  Global memory size      16225243136 (15.11GiB)\n"
     "  Max memory allocation   4294959104 (4GiB)\n  Device Name    cpu-haswell\n"
     "  Double-precision Floating-point support    (cl_khr_fp64)\n"
     "  Global memory size      1073741824 (1024MiB)",
     "0:fp64_advertised=false;0:memory_bytes=16225243136;0:max_allocation_bytes=4294959104"},
    {"[opencl:gpu:0] Intel(R) OpenCL Graphics, " A770 " 3.0 [31.0.101.5590]", "os.kind=windows"},
    {"  Device Name    Intel(R) Arc(TM) Graphics\n  Device ID (Intel)     32085",
     "devices=1;0:pci_id=8086:7d55"},
    {"    Type              : gpu\n    Version           : 20.4.4\n"
     "    Name              : Intel(R) Arc(TM) Graphics\n    Vendor            : Intel(R) Corporation\n"
     "    Driver            : 1.6.33578+15\n    DeviceID          : 25760",
     "devices=1;0:pci_id=8086:64a0"},
    {"$ sycl-ls\n[opencl:gpu:0] " A770 "\n[opencl:cpu:1] Xeon\n"
     "root@box:/# sycl-ls\n[opencl:cpu:0] Xeon",
     "log.listing_without_gpu=true"},
    {"$ docker run --rm image sycl-ls\n[opencl:acc:0] FPGA\n[opencl:cpu:1] Xeon\n"
     "$ sycl-ls\n[opencl:acc:0] FPGA\n[opencl:gpu:1] " A770,
     "log.listing_without_gpu=true"},
    {"$ sycl-ls\n[opencl:cpu:0] Xeon\n\n[ext_oneapi_level_zero:gpu:0] " A770 "\n"
     "$ sycl-ls\n[level_zero:gpu][level_zero:0] " A770 "\n[opencl:cpu][opencl:0] Xeon",
     "log.listing_without_gpu=false"},
    {LSPCI_A770 "\tMemory at de000000 (64-bit, non-prefetchable) [size=16M]\n"
     "\tMemory at c0000000 (64-bit, prefetchable) [size=256M]",
     "0:bar_bytes=268435456;0:small_bar=true"},
    {LSPCI_A770 "\tRegion 0: Memory at 4400000000 (64-bit, prefetchable) [size=16M]\n"
     "\tRegion 2: Memory at 4000000000 (64-bit, prefetchable) [size=16G]\n"
     "04:00.0 Ethernet controller: Other\n\tMemory at c0000000 (64-bit, prefetchable) [size=256M]",
     "0:bar_bytes=17179869184;0:small_bar=?"},
    {"[opencl:gpu:0] " A770 "\n$ lspci -v | grep Memory\n"
     "\tMemory at c0000000 (64-bit, prefetchable) [size=256M]",
     "0:small_bar=?"},
    {"07: PCI 500.0: 0300 VGA compatible controller (VGA)\n  SysFS BusID: 0000:05:00.0\n"
     "  Vendor: pci 0x8086 \"Intel Corporation\"\n  Device: pci 0x56a1\n  SubDevice: pci 0x56a5\n"
     "  Driver: \"xe\"\n  Memory Range: 0xe1000000-0xe1ffffff (rw,non-prefetchable)\n"
     "  Memory Range: 0xc0000000-0xcfffffff (ro,non-prefetchable)\n"
     "  SysFS BusID: 0000:06:00.0\n  Vendor: pci 0x10de \"nVidia\"\n  Device: pci 0x56a0\n"
     "  SubVendor: pci 0x8086\n  Driver: \"vfio-pci\"\n"
     "  Memory Range: 0x4000000000-0x43ffffffff (ro,non-prefetchable)",
     "devices=1;0:pci_id=8086:56a1;0:driver=xe;0:bar_bytes=268435456;0:small_bar=true"},
    {"  SysFS BusID: 0000:05:00.0\n  Vendor: pci 0x8086\n  Device: pci 0xe20b\n"
     "  Memory Range: 0x4000000000-0x43ffffffff (ro,non-prefetchable)",
     "0:bar_bytes=17179869184;0:small_bar=?;0:driver=?"},
    {"  *-display UNCLAIMED\n       product: DG2 [Arc A580]\n       vendor: Intel Corporation\n"
     "       bus info: pci@0000:05:00.0\n  *-multimedia\n       product: DG2 Audio Controller\n"
     "       vendor: Intel Corporation\n       bus info: pci@0000:06:00.0\n"
     "       configuration: driver=vfio-pci latency=0\n"
     "  *-display\n       product: Intel Corporation\n       vendor: Intel Corporation\n"
     "       bus info: pci@0000:00:02.0\n       configuration: depth=32 driver=i915 latency=0",
     "devices=2;0:variant=dg2-g10;0:driver=none;1:discrete=false;1:driver=i915"},
    {"  *-display\n       product: Acme 9\n       vendor: Acme\n       bus info: pci@0000:01:00.0\n"
     "  *-network\n       vendor: Intel Corporation\n       bus info: pci@0000:02:00.0",
     "devices=0"},
    {"Graphics:\n  Device-1: Intel Battlemage G21 [Arc B570] vendor: Acme\n"
     "    driver: xe v: kernel bus-ID: 03:00.0 chip-ID: 8086:e20c\n"
     "  Device-2: Intel AlderLake-S GT1 [UHD Graphics 730] driver: N/A\n"
     "  Device-3: Acme Camera driver: vfio-pci\n"
     "Audio:\n  Device-1: Intel DG2 Audio driver: N/A\n  Device-2: Intel Wi-Fi 6 driver: N/A",
     "devices=2;0:pci_id=8086:e20c;0:driver=xe;1:variant=adl-s;1:driver=none"},
    {"[opencl:gpu:0] " A770 "\ndriver: N/A", "devices=1;0:driver=?"},
    {"torch.xpu fails on my b580", "devices=1;0:variant=bmg-g21"},
    {"GPU: Adreno A750 (Turnip A750)\nclass: Airbus A380", "devices=0"},
    {"Installed packages (available for upgrade)\n"
     "oneapi-level-zero.x86_64     1.21.9-1.fc42 fedora\n"
     "Available packages\nintel-compute-runtime.x86_64 25.18.33578.6-1.fc42 updates",
     "loader.version=1.21.9;runtime.version=?"},
    {"$ dnf list --installed | grep intel\nintel-gmmlib.x86_64  22.7.1-1.fc42  <unknown>\n"
     "$ dnf list intel-igc | tail -1\nintel-igc.x86_64  2.11.7-1.fc42  updates",
     "gmmlib.version=22.7.1;igc.version=?"},
    {"my Intel ARC 770 in sycl", "devices=1;0:platform=dg2"},
    {"sycl dump: 00ff a770 12c4, commit 3fa770 and b580e1", "devices=0"},
    {"File \"/srv/sd-rocm/main.py\"\nSegmentation fault", "log.other_stack=rocm"},
    {"[opencl:cpu:0] Intel(R) OpenCL, Intel(R) Core(TM) i5-1135G7 OpenCL 3.0 (Build 0) "
     "[2023.16.12.0.12_195853]\n[opencl:gpu:1] Intel(R) OpenCL HD Graphics, " A770 " 3.0 "
     "[23.17.26241.33]\n"
     "[opencl:gpu:2] Intel(R) OpenCL HD Graphics, Intel(R) Iris(R) Xe Graphics 3.0 "
     "[23.17.26241.33]\n[ext_oneapi_level_zero:gpu:0] Intel(R) Level-Zero, " A770
     " 1.3 [1.3.26241]",
     "runtime.version=23.17.26241.33;devices=2;0:variant=dg2-g10;0:opencl=true;0:level_zero=true;"
     "1:platform=?;1:generation=Xe-LP;1:level_zero=?"},
    {"[level_zero:gpu][level_zero:0] Intel(R) oneAPI Unified Runtime over Level-Zero, Intel(R) "
     "Arc(TM) Graphics 20.4.4 [1.6.31294+12]",
     "runtime.version=1.6.31294+12;devices=1;0:variant=lnl"},
    {"[opencl:gpu][opencl:1] Intel(R) OpenCL Graphics, Intel(R) Arc(TM) 140V GPU (16GB) OpenCL "
     "3.0 NEO  [32.0.101.6078]",
     "windows.driver=32.0.101.6078;runtime.version=?;devices=1;0:variant=lnl"},
    {"[level_zero:gpu:0] " A770 "\n[level_zero:gpu:1] " A770 "\n[opencl:gpu:2] " A770
     "\n[opencl:gpu:3] " A770 "\n[level_zero:gpu:0] " A770 "\nRunning on " A770 "\nRunning on "
     A770,
     "devices=2;1:opencl=true;1:level_zero=true"},
    {"| 0| [level_zero:gpu:0]|   Intel Arc A750 Graphics|  12.55|    448|    1024|   32|  8096M|  "
     "1.6.32567+18|\n"
     "| 1| [level_zero:gpu:1]|    Intel Graphics|   12.70|     32|     512|   32| 30000M|  "
     "1.6.32567+18|",
     "runtime.version=1.6.32567+18;devices=2;0:variant=dg2-g10;1:discrete=false;1:platform=?;"
     "1:generation=Xe-LPG"},
    {"  Platform Name          Intel(R) OpenCL Graphics\n"
     "  Device Name          Intel(R) Graphics [0x7d55]\n  Driver Version         23.43.027642\n"
     "  Device PCI bus info (KHR)      PCI-E, 0000:00:02.0\n"
     "xe 0000:00:02.0: [drm] GT0: Using GuC firmware from i915/mtl_guc_70.bin version 70.36.0",
     "runtime.version=23.43.027642;devices=1;0:pci_id=8086:7d55;0:opencl=true;0:driver=xe;"
     "0:guc_version=70.36.0"},
    {"| 0  | Device Name: Intel(R) Data Center GPU Max 1100 |\n"
     "|    | PCI BDF Address: 0000:29:00.0 |\n+---+\n"
     "| 1  | Device Name: Intel(R) Data Center GPU Max 1100 |\n"
     "|    | PCI BDF Address: 0000:3a:00.0 |",
     "devices=2;0:variant=pvc;1:variant=pvc"},
    {"| | Device Name: Intel(R) Data Center GPU Flex 170 |\n| | PCI Device ID: 0x56c0 |\n"
     "| | Kernel Version: 5.15.0-91-generic |",
     "devices=1;0:pci_id=8086:56c0;kernel.version=5.15.0-91-generic"},
    {"00:02.0 Display controller: Intel Corporation Alder Lake-S GT1 [UHD Graphics 730] (rev 0c)\n"
     "\tKernel driver in use: i915\n\tKernel modules: i915, xe\n"
     "03:00.0 VGA compatible controller: Intel Corporation Device e20b\n\tKernel modules: xe\n"
     "04:00.0 Audio device [0403]: Intel Corporation Device [8086:e2f7]",
     "devices=2;0:pci_id=8086:e20b;0:driver=none;1:variant=adl-s;1:driver=i915"},
    {LSPCI_A770 "\t\tBAR 2: current size: 256MB, supported: 256MB 16GB\n"
     "[ 2.1000] i915 0000:03:00.0: [drm] Using a reduced BAR\n[opencl:gpu:0] " A770
     "\nMy A770 hangs.",
     "devices=1;0:small_bar=true;0:driver=i915;0:opencl=true;0:name=" A770},
    {LSPCI_A770 "05:00.0 VGA compatible controller: Acme Device 1234\n"
     "\t\tBAR 2: current size: 2MB\n\tKernel driver in use: vfio-pci",
     "devices=1;0:small_bar=?;0:driver=?"},
    {"xe 0000:00:02.0: Your graphics device 4680 is not officially supported\n"
     "[drm] Initialized i915 1.6.0 20230929 for 0000:00:02.0 on minor 1",
     "devices=1;0:pci_id=8086:4680;0:driver=i915"},
    {"xe 0000:03:00.0: [drm] Found BATTLEMAGE (device ID e20b) display version 14.01\n"
     "xe 0000:03:00.0: probe with driver xe failed",
     "devices=1;0:pci_id=8086:e20b;0:driver=?"},
    {"PCI\\VEN_8086&DEV_64A0&SUBSYS_0000\nlistening on port 8086:8086",
     "devices=1;0:pci_id=8086:64a0"},
    {A770 " beside 8086:4680", "devices=1;0:pci_id=?;0:variant=dg2-g10"},
    {"Intel(R) Arc(TM) Graphics [8086:7d55]", "devices=1;0:pci_id=8086:7d55"},

    /* Names in prose. */
    {"Training dies on my Arc A770.", "devices=1;0:variant=dg2-g10;log.intel_gpu=true"},
    {"B580 hangs. It works on an A750.", "devices=1;0:variant=bmg-g21"},
    {"Seen on a B580 and on an A750", "devices=1;0:platform=?;0:discrete=true"},
    {"torch.xpu fails on a Core Ultra X7 358H", "devices=1;0:platform=ptl"},
    {"Lunar Lake laptop", "devices=1;0:variant=lnl"},
    {"torch.xpu fails on a Core Ultra 7 258V", "devices=1;0:variant=lnl"},
    {"Intel(R) Core(TM) Ultra 7 155H\nRunning on device: Intel(R) Arc(TM) Graphics",
     "devices=1;0:variant=mtl-h"},
    {"Core Ultra 7 258V\nKeyError: 3", "devices=0;log.intel_gpu=false"},
    {"xpu on a Core Ultra 9 285KF", "devices=0"},
    {"Core Ultra 7 258V with an Arc B580", "devices=1;0:variant=bmg-g21"},
    {"[level_zero:gpu:0] " A770 "\nSame here with a B580", "devices=1;0:variant=dg2-g10"},
    {"commit 3f-A770-9c, /cache/A750/x, hash b580, NVIDIA A100 and A40, Max 1100 tokens",
     "devices=0;log.intel_gpu=false"},

    /* Package lists. */
    {"ii  libze1:amd64  1.16.1-1build1  amd64  loader\n"
     "rc  intel-level-zero-gpu 1.3.25018.23 amd64\n"
     "ii  intel-opencl-icd-legacy1 24.35.30872.22 amd64\nii  libigdgmm12:amd64 22.3.17+ds1-1 amd64",
     "loader.version=1.16.1;runtime.version=?;package.intel-opencl-icd-legacy1=24.35.30872.22;"
     "gmmlib.version=22.3.17+ds1"},
    {"libze-intel-gpu1/noble,now 24.39.31294.20-1032~24.04 amd64 [installed]\n"
     "libze1/noble 1.21.9.0-1 amd64\nlibigc2/noble 2.11.12-1 amd64 [upgradable from: 2.5.6-1]",
     "runtime.version=24.39.31294.20;loader.version=?;igc.version=2.5.6"},
    {"intel-compute-runtime-24.35.30872.32-1.fc41.x86_64\n"
     "oneapi-level-zero.x86_64   1.18.5-1.fc41   @updates\n"
     "intel-igc.x86_64   2.2.3-1.fc41   updates",
     "runtime.version=24.35.30872.32;loader.version=1.18.5;igc.version=?"},
    {"local/intel-compute-runtime 25.13.33276.16-1\nlevel-zero-loader 1.21.1-1\n"
     "intel-graphics-compiler 1:2.10.8-1",
     "runtime.version=25.13.33276.16;loader.version=1.21.1;igc.version=2.10.8"},
    {"Successfully installed numpy-2.1.0 pytorch-triton-xpu-3.3.0 torch-2.7.0+xpu "
     "torchvision-0.22.0+xpu",
     TORCH "=2.7.0+xpu;python.package.pytorch-triton-xpu=3.3.0;python.package.triton=?"},
    {"Requirement already satisfied: torch>=2.0 in /v/lib (from x) (2.6.0+cu124)",
     TORCH "=2.6.0+cu124;torch.build=cuda"},
    {"$ pip freeze\ntorch==2.8.0+xpu", TORCH "=2.8.0+xpu"},
    {"onednn_verbose,v1,info,oneDNN v3.7.1 (commit 8d263e6)", "onednn.version=3.7.1"},

    /* Versions that are not the installed ones. */
    {"$ cat requirements.txt\nnumpy\ntorch==2.8.0+xpu", TORCH "=?"},
    {"pip install torch==2.5.1+xpu intel-extension-for-pytorch==2.5.10+xpu\n"
     "Collecting torch==2.5.1\nDownloading torch-2.5.1+xpu-cp311.whl\n"
     "ipex 2.5.10 requires torch==2.5.1\nIt worked with torch 2.4.0+xpu",
     TORCH "=?;" IPEX "=?;torch.build=?"},
    {"wget https://example.org/24.52.32224.5/intel-opencl-icd_24.52.32224.5_amd64.deb\n"
     "libze-intel-gpu1 depends on intel-igc-core-2 (= 2.5.6)\n"
     "Please update to compute-runtime 25.18.33578.6 or later",
     "runtime.version=?;igc.version=?"},
    {"The last driver that works is 31.0.101.4676, but driver 31.0.101.4885 crashes.",
     "windows.driver=31.0.101.4885"},
    {"PyTorch version: 2.7.0+xpu\nPyTorch version: 2.8.0+xpu\nPyTorch version: 2.7.0+xpu",
     TORCH "=?;torch.build=xpu"},
    {"I use torch 2.6.0+xpu\nPyTorch version: 2.8.0+xpu\ntorch: 2.5", TORCH "=2.8.0+xpu"},
    {"Kernel: 6.8\nLinux box 6.8.0-41-generic #41-Ubuntu SMP x86_64",
     "kernel.version=6.8.0-41-generic"},
    {"Kernel: 6.25 ms\nKernel: 5.1%", "kernel.version=?;os.kind=?"},
    {"Host OS: Fedora 42 (kernel 6.16.3-200.fc42.x86_64)", "kernel.version=6.16.3-200.fc42.x86_64"},
    {"My Linux kernel is 6.1", "kernel.version=6.1"},
    {"A NAS, kernel **6.12.24**, xe driver", "kernel.version=6.12.24"},
    {"OS: Linux 6.9.1 x86_64", "kernel.version=6.9.1"},
    {"Proxmox (6.8.12-4-pve) hosts it", "kernel.version=6.8.12-4-pve"},
    {"BOOT_IMAGE=/boot/vmlinuz-6.5.0-9-generic ro", "kernel.version=6.5.0-9-generic"},
    {"softmax kernel 6.25, copy kernel is 5.1\nAlmaLinux 8.9.1, Oracle Linux 7.9.1\n"
     "ii  linux-image-6.8.0-31-generic  6.8.0-31.31\n/lib/modules/6.5.0-9-generic/updates\n"
     "It worked with 6.5.0-9-generic", "kernel.version=?"},
    {"258V, 32 GB, 6.18.5-200.fc43.x86_64, torch.xpu",
     "kernel.version=6.18.5-200.fc43.x86_64;devices=1;0:variant=lnl"},
    {"zlib 5.3.1-2.fc43.x86_64 is there", "kernel.version=?"},
    {"An A380 on i915, intel-opencl-icd 25.18.33578.6", "runtime.version=25.18.33578.6"},
    {"sycl-ls hangs on my B60", "devices=1;0:platform=bmg"},
    {"Row B60 of the sheet is empty", "devices=0"},
    {"WSL version: 2.4.13.0\nKernel version: 5.15.167.4-1", "os.kind=wsl2"},
    {"kernel: 6.12.3", "kernel.version=6.12.3"},

    /* The system. */
    {"[    0.000000] Linux version 6.11.0-9-generic (builder@host) (gcc 14)\n"
     "[    0.000000] Command line: BOOT_IMAGE=/vmlinuz ro i915.force_probe=!56a0 quiet "
     "xe.force_probe=56a0",
     "kernel.version=6.11.0-9-generic;kernel.i915.force_probe=!56a0;kernel.xe.force_probe=56a0"},
    {"$ uname -r\n6.13.2\n", "kernel.version=6.13.2"},
    {"OS: Ubuntu 22.04\n5.15.167.4-microsoft-standard-WSL2", "os.kind=wsl2;os.id=ubuntu"},
    {"File \"D:\\ai\\train.py\", line 3", "os.kind=windows"},
    {"File \"D:\\ai\\train.py\", line 3\n/usr/lib/x86_64-linux-gnu/libc.so.6", "os.kind=?"},
    {"/nix/store/0123456789abcdfghijklmnpqrsvwxyz-level-zero-1.20.2/lib",
     "os.id=nixos;loader.version=1.20.2"},
    {"$ docker run -e ZE_AFFINITY_MASK=0,1 --env SYCL_CACHE_PERSISTENT=1 -e TOKEN=x image",
     "os.container=docker;env.ZE_AFFINITY_MASK=0,1;env.SYCL_CACHE_PERSISTENT=1;env.TOKEN=?"},
    {"(venv) me@box:~$ A=b ZES_ENABLE_SYSMAN=1 ONEAPI_DEVICE_SELECTOR=\"level_zero:0\" "
     "NEOReadDebugKeys=1 python x.py\nset SYCL_CACHE_PERSISTENT=1\n$env:ZE_AFFINITY_MASK = \"2\"\n"
     "os.environ['NEO_FP64_EMULATION'] = '1'\nexport ONEAPI_ROOT=$HOME/x",
     "env.ZES_ENABLE_SYSMAN=1;env.ONEAPI_DEVICE_SELECTOR=level_zero:0;env.NEOReadDebugKeys=1;"
     "env.SYCL_CACHE_PERSISTENT=1;env.ZE_AFFINITY_MASK=2;env.NEO_FP64_EMULATION=1;"
     "env.ONEAPI_ROOT=?"},
    {"not supported (export/set ZES_ENABLE_SYSMAN=1 to support)\n# export SYCL_CACHE_PERSISTENT=1",
     "env.ZES_ENABLE_SYSMAN=?;env.SYCL_CACHE_PERSISTENT=?"},

    /* Whose failure it is. */
    {"Is XPU available: False\nRuntimeError: CUDA error: out of memory",
     "log.other_stack=cuda;log.intel_gpu=false"},
    {LSPCI_A770 "torch.OutOfMemoryError: HIP out of memory", "log.other_stack=rocm"},
    {"File \"/Users/me/venv/lib/python3.11/site-packages/x.py\"\n"
     "Torch not compiled with CUDA enabled",
     "log.other_stack=mac;os.kind=macos"},
    {"UR CUDA ERROR:\nNative API failed. Native API returns: 40 (UR_RESULT_ERROR_OUT_OF_RESOURCES)",
     "log.other_stack=cuda"},
    {"GPU 0: NVIDIA GeForce RTX 4090\nSegmentation fault", "log.other_stack=cuda"},
    {"NVIDIA GeForce RTX 4090\n[opencl:gpu:0] " A770 "\nSegmentation fault",
     "log.other_stack=none"},
    {"File \"torch/cuda/__init__.py\"\nTorch not compiled with CUDA enabled",
     "log.other_stack=none"},
    {"|CCL_WARN| could not open the library: libze_loader.so", "log.intel_gpu=false"},
    {"|CCL_WARN| topology recognition shows PCIe connection between devices", "log.intel_gpu=true"},
    {"intel_extension_for_pytorch==2.5.0+cpu\nIPEX version: 2.5.0+cpu", "log.intel_gpu=false"},
    {"IPEX version: 2.5.10", "log.intel_gpu=true"},
    {"|CCL_ERROR| atl_ofi.cpp:94 init: can't find suitable provider", "log.intel_gpu=true"},
    {"oneccl_bind_pt  2.5.0+cpu\n|CCL_ERROR| init failed", "log.intel_gpu=false"},
    {"File \"/v/intel_extension_for_pytorch/__init__.py\"\n"
     "File \"/v/intel_extension_for_pytorch/cpu/tpp/fused.py\"", "log.intel_gpu=false"},
    {"File \"/v/vllm/v1/worker/cpu_worker.py\"\nimport ipex", "log.intel_gpu=false"},
    {"IPEX version: 2.5.0+cpu\nmodel.to('xpu')", "log.intel_gpu=true"},
    {"i915 0000:00:02.0: [drm] fb0: i915drmfb", "log.intel_gpu=true"},
    {"ggml_metal_init: picking default device: Intel(R) UHD Graphics 630",
     "os.kind=macos;log.intel_gpu=false"},
    {"PyTorch version: 2.6.0+cu124\nGPU 0: NVIDIA GeForce RTX 4060\n"
     "00:02.0 VGA compatible controller: Intel Corporation Raptor Lake-S [UHD Graphics 770]\n"
     "[pip3] intel-sycl-rt==2025.0.4", "log.intel_gpu=false"},
    {"PyTorch version: 2.6.0+cu124\nGPU 0: NVIDIA GeForce RTX 4060\n" LSPCI_A770,
     "log.intel_gpu=true"},
    {"paddle: XPU error on Kunlun\nIntel(R) Core(TM) i7\ninexpugnable", "log.intel_gpu=false"},
};
/* clang-format on */

static char *observed(const cJSON *report, const char *name)
{
    if (text_is(name, "devices"))
        return xasprintf("%d", cJSON_GetArraySize(json_get(report, "devices")));
    bool of_device = name[1] == ':';
    autofree char *id = xasprintf("log:%c", name[0]);
    autofree char *fact = of_device ? xasprintf("device.%s", name + 2) : xstrdup(name);
    const cJSON *value = fact_value(of_device ? report_find_device(report, id) : report, fact);
    if (cJSON_IsBool(value) || cJSON_IsNumber(value))
        return cJSON_PrintUnformatted(value);
    return value ? json_display(value) : xstrdup("?");
}

static void expect_declared(const struct database *database, const cJSON *owner)
{
    json_each(fact, json_get(owner, "facts"))
        ck_assert_msg(database_fact_type(database, fact->string), "%s is not declared",
                      fact->string);
}

START_TEST(text_gives_its_facts)
{
    autojson *report = log_test_read(cases[_i][0], strlen(cases[_i][0]));
    autofree char *expectations = xstrdup(cases[_i][1]);
    autobuffer wrong = {0};
    for (char *rest = expectations, *value; (value = strsep(&rest, ";"));) {
        const char *name = strsep(&value, "=");
        autofree char *found = observed(report, name);
        if (!text_is(found, value))
            buffer_printf(&wrong, "%s is %s, not %s; ", name, found, value);
    }
    ck_assert_msg(!wrong.length, "%sin: %.60s", wrong.data, cases[_i][0]);

    autodatabase *database = log_test_database();
    expect_declared(database, report);
    json_each(device, json_get(report, "devices"))
        expect_declared(database, device);
}

START_TEST(facts_say_where_they_came_from)
{
    static const char text[] = "\nKernel: 6.8.0\nPyTorch version: 2.7.0\nPyTorch version: 2.8.0";
    autojson *report = log_test_read(text, strlen(text));
    const cJSON *facts = json_get(report, "facts");
    ck_assert_str_eq(json_text(json_get(facts, "kernel.version"), "source"), "log:2");
    ck_assert_str_eq(json_text(json_get(facts, TORCH), "missing"),
                     "the text gives both 2.7.0 (log:3) and 2.8.0 (log:4)");
}

START_TEST(the_live_machine_wins)
{
    static const char text[] =
        "Kernel: 6.8.0\nPyTorch version: 2.7.0\nZE_AFFINITY_MASK=1\n" LSPCI_A770;
    autojson *report = report_new("check");
    fact_set_bool(report, "run.live", true, "test");
    fact_set_text(report, "kernel.version", "6.14.2", "test");
    fact_set_text(report, "env.ZE_AFFINITY_MASK", NULL, "test");
    log_test_read_into(report, text, strlen(text));
    ck_assert_str_eq(fact_text(report, "kernel.version"), "6.14.2");
    ck_assert(cJSON_IsNull(fact_value(report, "env.ZE_AFFINITY_MASK")));
    ck_assert_str_eq(fact_text(report, TORCH), "2.7.0");
    ck_assert_ptr_null(json_first(json_get(report, "devices")));
}

static void expect_findable(const char *cue, void *context)
{
    (void)context;
    ck_assert_msg(strlen(cue) >= LITERAL_SHORTEST, "the cue \"%s\" is too short to be found", cue);
}

/* Patterns are compiled when first needed, so a bad one could otherwise wait for a user. */
START_TEST(every_rule_and_name_is_usable)
{
    for (size_t table = 0; rule_tables[table]; table++)
        for (const struct rule *rule = rule_tables[table]; rule->pattern; rule++) {
            regex_free(regex_builtin(rule->pattern));
            autofree char *cues = rule->cues ? xstrdup(rule->cues) : NULL;
            for (char *rest = cues; rest;)
                expect_findable(strsep(&rest, "|"), NULL);
        }
    autodatabase *database = log_test_database();
    json_each(row, database_table(database, "device-names")) {
        regex_free(regex_builtin(json_text(row, "regex")));
        json_each(cue, json_get(row, "cues"))
            expect_findable(cue->valuestring, NULL);
        json_each(variant, json_get(row, "variants"))
            ck_assert_ptr_nonnull(
                json_get(database_table(database, "platforms"), variant->valuestring));
    }
}

/* Whatever the driver calls a GPU must allow what that GPU's PCI id says it is. */
START_TEST(every_name_in_the_device_table_fits_its_own_variant)
{
    autodatabase *database = log_test_database();
    struct name_table *names = name_table_new(database);
    json_each(row, database_table(database, "devices")) {
        const char *name = json_text_or(row, "name", "");
        struct variants own = variants_named(database, json_get(row, "variant"));
        ck_assert_msg(!variants_empty(variants_both(own, name_table_variants(names, name))),
                      "%s: %s", row->string, name);
    }
    name_table_free(names);
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, text_gives_its_facts, 0, ARRAY_LENGTH(cases));
    tcase_add_test(tests, facts_say_where_they_came_from);
    tcase_add_test(tests, the_live_machine_wins);
    tcase_add_test(tests, every_rule_and_name_is_usable);
    tcase_add_test(tests, every_name_in_the_device_table_fits_its_own_variant);
}
