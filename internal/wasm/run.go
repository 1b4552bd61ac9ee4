package wasm

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// features is WebAssembly 2.0 without SIMD, and the two later additions that
// clang can emit for C and that meshd does not rule out.
const features = api.CoreFeaturesV2&^api.CoreFeatureSIMD | experimental.CoreFeaturesTailCall | experimental.CoreFeaturesExtendedConst

// withRuntime calls f with a fresh interpreter, which starts far sooner than
// the compiler. A panic in wazero is the image's fault, not the build's end.
func withRuntime(ctx context.Context, f func(wazero.Runtime) error) (err error) {
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter().WithCoreFeatures(features))
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("it is malformed: %v", r)
		}
		err = errors.Join(err, runtime.Close(ctx))
	}()
	return f(runtime)
}

// validate leaves out the custom sections. They cannot make a module invalid,
// and wazero would trust the counts in a name section.
func validate(ctx context.Context, m *module) error {
	for _, typ := range m.functions {
		if uint64(typ) >= uint64(len(m.types)) {
			return fmt.Errorf("a function has the type %d, which does not exist", typ)
		}
	}
	return withRuntime(ctx, func(runtime wazero.Runtime) error {
		_, err := runtime.CompileModule(ctx, m.sections.encode())
		return err
	})
}

// checkABI starts the module and calls mesh_rt_abi, as meshd does. If it cannot
// be tried, another rule has a fault that says why.
func (m *module) checkABI(ctx context.Context, memoryLimit uint64) []Fault {
	e, ok := m.export(abiExport)
	if !ok || e.kind != api.ExternTypeFunc || !abiShape.fits(m.signatureOf(e.index)) || !m.canProbe() {
		return nil
	}
	switch version, err := m.askVersion(ctx, memoryLimit); {
	case err != nil:
		return []Fault{faultf(ABI, abiExport, "%v", err)}
	case version != abiVersion:
		return []Fault{faultf(ABI, abiExport, "%s returns %d; meshd needs %d", abiExport, version, abiVersion)}
	}
	return nil
}

func (m *module) askVersion(ctx context.Context, memoryLimit uint64) (version int32, err error) {
	for _, memory := range m.memories {
		memoryLimit = max(memoryLimit, uint64(memory.min)*pageSize)
	}
	mapped, err := mapMemory(min(memoryLimit, maxMemory))
	if err != nil {
		return 0, fmt.Errorf("no memory to call %s in: %w", abiExport, err)
	}
	defer func() { err = errors.Join(err, mapped.unmap()) }()
	ctx = experimental.WithMemoryAllocator(ctx, mapped)
	err = withRuntime(ctx, func(runtime wazero.Runtime) error {
		instance, err := m.instantiate(ctx, runtime)
		if err != nil {
			return fmt.Errorf("the module cannot be started: %s", firstLine(err))
		}
		if m.start != nil {
			if _, err := call(ctx, instance, startExport); err != nil {
				return fmt.Errorf("the start function %w", err)
			}
		}
		results, err := call(ctx, instance, abiExport)
		if err != nil {
			return fmt.Errorf("%s %w", abiExport, err)
		}
		version = api.DecodeI32(results[0])
		return nil
	})
	return version, err
}

// instantiate makes an instance of m's probe, in which every import returns zeros.
func (m *module) instantiate(ctx context.Context, runtime wazero.Runtime) (api.Module, error) {
	stub := api.GoFunc(func(_ context.Context, stack []uint64) { clear(stack) })
	host := runtime.NewHostModuleBuilder(hostModule)
	for i, im := range m.imports {
		typ := m.types[im.typ]
		host.NewFunctionBuilder().WithGoFunction(stub, typ.params, typ.results).Export(strconv.Itoa(i))
	}
	if _, err := host.Instantiate(ctx); err != nil {
		return nil, err
	}
	// wazero would call an export named _start; meshd does not.
	return runtime.InstantiateWithConfig(ctx, m.probe(), wazero.NewModuleConfig().WithStartFunctions())
}

// call runs a probe's export. Its error reads on from the function's name.
func call(ctx context.Context, instance api.Module, name string) ([]uint64, error) {
	results, err := instance.ExportedFunction(name).Call(ctx)
	switch {
	case err == nil:
		return results, nil
	case int64(instance.ExportedGlobal(fuelExport).Get()) < 0:
		return nil, fmt.Errorf("does not return within %d steps", fuel)
	}
	return nil, fmt.Errorf("traps: %s", strings.TrimPrefix(firstLine(err), "wasm error: "))
}

// firstLine drops wazero's stack trace.
func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
