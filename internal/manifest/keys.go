package manifest

import (
	"math"
	"strconv"
)

const (
	maxNameLength = 15
	defaultMemMB  = 64
	maxWasmMemMB  = 4096
)

// A key is one row of the table of what meshd accepts.
type key struct {
	name     string
	shape    shape
	fallback string    // meshd's default, as TOML; for the reference only
	only     condition // when the key may be present; the zero condition always holds
	required bool      // it must be present whenever it may be
	about    string    // its meaning, and any rule that rules.go adds
}

// A condition holds when another key is present and, if words are given, is one
// of them or lists one of them.
type condition struct {
	key   string
	words []string
}

// String completes the sentence "KEY is allowed only with ...".
func (c condition) String() string {
	switch {
	case c.words == nil:
		return c.key
	case c.key == "backends":
		return "the backend " + either(quoteAll(c.words))
	default:
		return c.key + " = " + either(quoteAll(c.words))
	}
}

func when(key string, words ...string) condition { return condition{key, words} }

var (
	backendNames = []string{string(CUDA), string(Metal), string(Wasm), string(Native)}
	fieldTypes   = []string{"u32", "i32", "f32", "u64", "u8"}

	onCPU    = when("backends", "wasm", "native")
	onNative = when("backends", "native")
	inJob    = when("policy", "job")
	inGroup  = when("peer", "lockstep")
	placed   = when("place", "pin", "split")
)

// keys is every key that meshd knows, in the order of the reference.
var keys = [...]key{
	{name: "name", shape: anyText, required: true, about: "The catalog entry's name: `[a-z0-9-]{1,15}`."},
	{name: "abi", shape: between(6, 6), required: true, about: "The version of the runtime's interface."},
	{name: "backends", shape: anyList, fallback: `["cuda"]`,
		about: "What runs it: one or more of `cuda`, `metal` and `wasm`, or `native` alone. No repeats."},
	{name: "float", shape: oneOf("ftz", "ieee"), fallback: `"ftz"`, only: when("backends", "cuda", "metal", "wasm"),
		about: "The f32 mode. `ieee` needs `backends = [\"wasm\"]`."},
	{name: "param", shape: anyInt, about: "A number that the program can read."},
	{name: "autostart", shape: anyBool, fallback: "false", about: "Whether it starts unasked."},

	{name: "mem_mb", shape: between(1, math.MaxUint32), fallback: strconv.Itoa(defaultMemMB) + " for wasm", only: onCPU,
		about: "The memory limit in MiB: at most 4096 for wasm."},
	{name: "task_ms", shape: between(1, 60000), fallback: "50", only: when("backends", "wasm"), about: "A task's time limit."},
	{name: "cpu", shape: shape{kinds: kindInt | kindFloat, min: 0.01, max: 1024}, only: onCPU, about: "Cores to reserve."},
	{name: "nice", shape: between(0, 19), fallback: "0", only: onNative, about: "The worker's niceness."},
	{name: "background", shape: anyBool, fallback: "false", only: onNative, about: "Whether the worker runs as background work."},
	{name: "device", shape: oneOf("cpu", "gpu"), fallback: `"cpu"`, only: onNative, about: "What the worker computes on."},
	{name: "nodes", shape: countOr("fit"), fallback: "1", about: "How many nodes take tasks."},
	{name: "warps", shape: between(1, 32), fallback: "1", about: "Warps of 32 threads in a GPU node."},
	{name: "sms", shape: shape{kinds: kindInt, max: math.MaxUint32, even: true}, about: "GPU multiprocessors to set aside."},
	{name: "shared_bytes", shape: anyInt, about: "Shared memory for each GPU node."},
	{name: "scratch_bytes", shape: anyInt, about: "GPU memory of the program's own."},

	{name: "policy", shape: oneOf("on_demand", "continuous", "periodic", "job"), fallback: `"on_demand"`, about: "When tasks run."},
	{name: "hz", shape: between(1, 1000), only: when("policy", "periodic"), required: true, about: "Batches a second."},
	{name: "fanout", shape: anyInt, fallback: "1", about: "Tasks in a batch."},
	{name: "in_flight", shape: oneOf("batch", "free"), fallback: `"batch"`, about: "Whether a batch waits for the last one."},
	{name: "arg", shape: anyText, fallback: `"index"`, about: "Where a task's argument comes from."},
	{name: "job_base", shape: anyInt, only: inJob, about: "The view offset of the first item's number."},
	{name: "job_out", shape: anyText, only: inJob, about: "Where items leave their result records."},
	{name: "job_payload", shape: anyText, only: inJob, about: "Where items leave their bulk output."},

	{name: "view_bytes", shape: anyInt, about: "The size of the view, the memory that the program shares with meshd."},
	{name: "view_abi", shape: anyInt, fallback: "1", about: "The version of the view's layout."},
	{name: "snap_bytes", shape: anyInt, about: "How much of the view a snapshot takes."},
	{name: "fields", shape: anyList,
		about: "Named values in the view, each `name:type:offset`; the type is `u32`, `i32`, `f32`, `u64` or `u8`."},
	{name: "counters", shape: anyList, about: "Names for the program's counters."},
	{name: "input", shape: shape{kinds: kindInt | kindString, max: math.MaxUint32}, about: "The input queue's size, or its place in the view."},
	{name: "request", shape: anyText, about: "The request and response windows in the view."},
	{name: "reads", shape: anyList, about: "Programs whose views it reads."},
	{name: "feeds", shape: anyList, about: "Programs whose inboxes it fills."},
	{name: "inbox", shape: anyText, about: "Where its own inbox lies in the view."},
	{name: "inbox_type", shape: anyText, only: when("inbox"), required: true, about: "The type of the inbox's records."},

	{name: "peer", shape: oneOf("none", "lockstep"), fallback: `"none"`,
		about: "Whether members step together. `lockstep` is not for `native`, nor with `float = \"ieee\"`."},
	{name: "group", shape: anyText, only: inGroup, about: "The lockstep group's name."},
	{name: "group_size", shape: anyInt, only: inGroup, about: "How many members the group has."},
	{name: "group_members", shape: anyList, only: inGroup, about: "Which members may join the group."},
	{name: "place", shape: oneOf("none", "pin", "split"), fallback: `"none"`, about: "Whether a frame runs on one member or across several."},
	{name: "place_frame", shape: anyInt, only: placed, required: true, about: "The view offset of the frame number."},
	{name: "place_show", shape: anyInt, only: placed, required: true, about: "The view offset of the assembled frame."},
	{name: "place_state", shape: anyList, only: placed, required: true, about: "View regions that members share."},
	{name: "place_out", shape: anyList, only: placed, required: true, about: "View regions that hold the output."},

	{name: "replicas", shape: countOr("all"), fallback: `"all"`, about: "How many members run it."},
	{name: "priority", shape: between(-10, 10), fallback: "0", about: "Its rank with the scheduler."},
	{name: "spread", shape: oneOf("spread", "pack"), fallback: `"spread"`, about: "How the scheduler fills members."},
	{name: "migrate", shape: oneOf("state", "restart", "never"), fallback: `"state"`, about: "How it moves to another member."},
	{name: "prefer", shape: anyList, about: "Members to favour."},
	{name: "avoid", shape: anyList, about: "Members to keep off."},
	{name: "arch", shape: anyText, about: "The CPU architecture that a member must have."},
	{name: "min_mem_mb", shape: anyInt, about: "The memory that a member must have, in MiB."},
	{name: "colocate_with", shape: anyText, about: "The program beside which it runs."},
}

// keyIndex gives a key's row in keys, and keyNames lists the names in that order.
var keyIndex, keyNames = func() (map[string]int, []string) {
	index, names := make(map[string]int, len(keys)), make([]string, len(keys))
	for i := range keys {
		index[keys[i].name], names[i] = i, keys[i].name
	}
	return index, names
}()
