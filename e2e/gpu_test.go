//go:build linux

package e2e

import (
	"path/filepath"
	"runtime"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// TestGPUAgreesWithWasm runs each PTX image of the example on the first CUDA
// device, and holds every result to the wasm image's, bit for bit. It has no
// subtests: a CUDA context belongs to a thread, and a subtest runs on another.
func TestGPUAgreesWithWasm(t *testing.T) {
	gpu := gpuOpen(t)
	for _, program := range examplePrograms() {
		kernel := gpu.load(filepath.Join(exampleCatalog(t), program.name, program.name+".ptx"))
		wasm := exampleLoadWasm(t, program.name, &exampleHost{})
		gpu.run(kernel, []exampleCall{{op: exampleInitOp}})

		differ := 0
		for _, call := range gpu.run(kernel, program.calls) {
			if want := wasm.task(call.op, call.arg); call.result != want {
				if differ++; differ <= 10 {
					t.Errorf("%s: op %d on %#08x gives %#08x on the GPU and %#08x in wasm",
						program.name, call.op, call.arg, call.result, want)
				}
			}
		}
		t.Logf("%s: %d of %d results differ", program.name, differ, len(program.calls))
	}
}

// The types of cuda.h.
type (
	gpuStatus  int32   // CUresult
	gpuHandle  uintptr // CUcontext, CUmodule, CUfunction or CUstream
	gpuAddress uint64  // CUdeviceptr
)

// A gpuDriver is the CUDA driver API, with a context current on the test's thread.
type gpuDriver struct {
	t *testing.T

	cuInit               func(flags uint32) gpuStatus
	cuGetErrorName       func(status gpuStatus, name **byte) gpuStatus
	cuDeviceGet          func(device *int32, ordinal int32) gpuStatus
	cuDeviceGetAttribute func(value *int32, attribute, device int32) gpuStatus
	cuCtxCreate          func(context *gpuHandle, flags uint32, device int32) gpuStatus
	cuCtxDestroy         func(context gpuHandle) gpuStatus
	cuCtxSynchronize     func() gpuStatus
	cuModuleLoadData     func(module *gpuHandle, image *byte) gpuStatus
	cuModuleGetFunction  func(function *gpuHandle, module gpuHandle, name string) gpuStatus
	cuModuleGetGlobal    func(address *gpuAddress, size *uintptr, module gpuHandle, name string) gpuStatus
	cuMemAlloc           func(address *gpuAddress, size uintptr) gpuStatus
	cuMemcpyHtoD         func(to gpuAddress, from unsafe.Pointer, size uintptr) gpuStatus
	cuMemcpyDtoH         func(to unsafe.Pointer, from gpuAddress, size uintptr) gpuStatus
	cuLaunchKernel       func(function gpuHandle, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes uint32,
		stream gpuHandle, params, extra *unsafe.Pointer) gpuStatus
}

// gpuOpen skips the test unless there is a device that can run sm_86 code.
func gpuOpen(t *testing.T) *gpuDriver {
	t.Helper()
	library, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW)
	if err != nil {
		t.Skipf("no CUDA driver: %v", err)
	}
	// Where cuda.h maps a name to its _v2, the plain symbol is the 32-bit API.
	g := &gpuDriver{t: t}
	purego.RegisterLibFunc(&g.cuInit, library, "cuInit")
	purego.RegisterLibFunc(&g.cuGetErrorName, library, "cuGetErrorName")
	purego.RegisterLibFunc(&g.cuDeviceGet, library, "cuDeviceGet")
	purego.RegisterLibFunc(&g.cuDeviceGetAttribute, library, "cuDeviceGetAttribute")
	purego.RegisterLibFunc(&g.cuCtxCreate, library, "cuCtxCreate_v2")
	purego.RegisterLibFunc(&g.cuCtxDestroy, library, "cuCtxDestroy_v2")
	purego.RegisterLibFunc(&g.cuCtxSynchronize, library, "cuCtxSynchronize")
	purego.RegisterLibFunc(&g.cuModuleLoadData, library, "cuModuleLoadData")
	purego.RegisterLibFunc(&g.cuModuleGetFunction, library, "cuModuleGetFunction")
	purego.RegisterLibFunc(&g.cuModuleGetGlobal, library, "cuModuleGetGlobal_v2")
	purego.RegisterLibFunc(&g.cuMemAlloc, library, "cuMemAlloc_v2")
	purego.RegisterLibFunc(&g.cuMemcpyHtoD, library, "cuMemcpyHtoD_v2")
	purego.RegisterLibFunc(&g.cuMemcpyDtoH, library, "cuMemcpyDtoH_v2")
	purego.RegisterLibFunc(&g.cuLaunchKernel, library, "cuLaunchKernel")

	runtime.LockOSThread()
	t.Cleanup(runtime.UnlockOSThread)

	var device, major, minor int32
	status := g.cuInit(0)
	if status == 0 {
		status = g.cuDeviceGet(&device, 0)
	}
	if status != 0 {
		t.Skipf("no CUDA device: error %d %s", status, g.errorName(status))
	}
	const capabilityMajor, capabilityMinor = 75, 76 // of CUdevice_attribute
	g.must("cuDeviceGetAttribute", g.cuDeviceGetAttribute(&major, capabilityMajor, device))
	g.must("cuDeviceGetAttribute", g.cuDeviceGetAttribute(&minor, capabilityMinor, device))
	if major*10+minor < 86 {
		t.Skipf("the device is sm_%d%d, and the example is built for sm_86", major, minor)
	}

	// Destroying the context frees its modules and memory too.
	var context gpuHandle
	g.must("cuCtxCreate", g.cuCtxCreate(&context, 0, device))
	t.Cleanup(func() { g.must("cuCtxDestroy", g.cuCtxDestroy(context)) })
	return g
}

// load compiles a PTX file, checks its ABI and gives its kernel.
func (g *gpuDriver) load(path string) (kernel gpuHandle) {
	g.t.Helper()
	var (
		text    = append(exampleFile(g.t, path), 0)
		module  gpuHandle
		address gpuAddress
		size    uintptr
		abi     uint32
	)
	g.must("cuModuleLoadData of "+path, g.cuModuleLoadData(&module, &text[0]))
	g.must("cuModuleGetGlobal", g.cuModuleGetGlobal(&address, &size, module, "MESH_RT_ABI"))
	g.must("cuMemcpyDtoH", g.cuMemcpyDtoH(unsafe.Pointer(&abi), address, unsafe.Sizeof(abi)))
	if size != 4 || abi != 6 {
		g.t.Fatalf("%s: MESH_RT_ABI has %d bytes and the value %d", path, size, abi)
	}
	g.must("cuModuleGetFunction", g.cuModuleGetFunction(&kernel, module, "mesh_main"))
	return kernel
}

// run launches a thread for each call, and gives the calls with the GPU's results.
func (g *gpuDriver) run(kernel gpuHandle, calls []exampleCall) []exampleCall {
	g.t.Helper()
	// The results go up wrong, so that a kernel which does nothing cannot pass.
	batch := make([]exampleCall, len(calls))
	for i, call := range calls {
		batch[i] = exampleCall{call.op, call.arg, ^call.result}
	}
	var (
		count   = uint32(len(batch))
		size    = uintptr(count) * unsafe.Sizeof(batch[0])
		address gpuAddress
	)
	g.must("cuMemAlloc", g.cuMemAlloc(&address, size))
	g.must("cuMemcpyHtoD", g.cuMemcpyHtoD(address, unsafe.Pointer(&batch[0]), size))

	// The driver takes pointers to the parameters, which must not move meanwhile.
	var pins runtime.Pinner
	defer pins.Unpin()
	pins.Pin(&address)
	pins.Pin(&count)
	params := [...]unsafe.Pointer{unsafe.Pointer(&address), unsafe.Pointer(&count)}
	const block = 64
	g.must("cuLaunchKernel", g.cuLaunchKernel(kernel, (count+block-1)/block, 1, 1, block, 1, 1, 0, 0, &params[0], nil))
	g.must("cuCtxSynchronize", g.cuCtxSynchronize())

	g.must("cuMemcpyDtoH", g.cuMemcpyDtoH(unsafe.Pointer(&batch[0]), address, size))
	return batch
}

func (g *gpuDriver) must(call string, status gpuStatus) {
	g.t.Helper()
	if status != 0 {
		g.t.Fatalf("%s: error %d %s", call, status, g.errorName(status))
	}
}

// errorName gives the name that cuda.h has for status, or "".
func (g *gpuDriver) errorName(status gpuStatus) string {
	var name *byte
	if g.cuGetErrorName(status, &name) != 0 {
		return ""
	}
	return unix.BytePtrToString(name)
}
