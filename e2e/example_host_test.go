package e2e

import (
	"context"
	"encoding/binary"
	"path/filepath"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// An exampleHost stands in for meshd behind the imports that the example uses.
// An access out of range panics, which wazero turns into the call's error.
type exampleHost struct {
	view     [0x1000]byte
	input    []byte
	counters [4]uint32
}

func (h *exampleHost) at(window, offset uint32) []byte {
	if window != 0 {
		panic("only window 0, the view, exists")
	}
	return h.view[offset:]
}

func (h *exampleHost) ld32(window, offset uint32) uint32 {
	return binary.LittleEndian.Uint32(h.at(window, offset))
}

func (h *exampleHost) st32(window, offset, value uint32) {
	binary.LittleEndian.PutUint32(h.at(window, offset), value)
}

func (h *exampleHost) add32(window, offset, amount uint32) uint32 {
	old := h.ld32(window, offset)
	h.st32(window, offset, old+amount)
	return old
}

func (h *exampleHost) inputPop() int32 {
	if len(h.input) == 0 {
		return -1
	}
	next := h.input[0]
	h.input = h.input[1:]
	return int32(next)
}

func (h *exampleHost) count(counter, amount uint32) { h.counters[counter] += amount }

// An exampleWasm is a wasm image of the example, loaded and initialised.
type exampleWasm struct {
	t      *testing.T
	module api.Module
}

func exampleLoadWasm(t *testing.T, name string, host *exampleHost) exampleWasm {
	t.Helper()
	image := exampleFile(t, filepath.Join(exampleCatalog(t), name, name+".wasm"))
	engine := wazero.NewRuntime(t.Context())
	t.Cleanup(func() {
		if err := engine.Close(context.Background()); err != nil {
			t.Error(err)
		}
	})
	_, err := engine.NewHostModuleBuilder("mesh").
		NewFunctionBuilder().WithFunc(host.ld32).Export("ld32").
		NewFunctionBuilder().WithFunc(host.st32).Export("st32").
		NewFunctionBuilder().WithFunc(host.add32).Export("add32").
		NewFunctionBuilder().WithFunc(host.inputPop).Export("input_pop").
		NewFunctionBuilder().WithFunc(host.count).Export("count").
		Instantiate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	module, err := engine.Instantiate(t.Context(), image)
	if err != nil {
		t.Fatal(err)
	}
	w := exampleWasm{t, module}
	if abi := w.call("mesh_rt_abi"); abi != 6 {
		t.Fatalf("%s has ABI %d", name, abi)
	}
	w.call("mesh_init")
	return w
}

func (w exampleWasm) task(op, arg uint32) uint32 {
	w.t.Helper()
	return w.call("mesh_task", op, arg)
}

// call runs an export. An i32 or f32 travels as its bits; no result gives 0.
func (w exampleWasm) call(name string, args ...uint32) uint32 {
	w.t.Helper()
	function := w.module.ExportedFunction(name)
	if function == nil {
		w.t.Fatalf("the image does not export %s", name)
	}
	stack := make([]uint64, max(len(args), 1))
	for i, arg := range args {
		stack[i] = api.EncodeU32(arg)
	}
	if err := function.CallWithStack(w.t.Context(), stack); err != nil {
		w.t.Fatalf("%s: %v", name, err)
	}
	return api.DecodeU32(stack[0])
}
