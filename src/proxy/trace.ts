import { type Context, type ContextManager, context, ROOT_CONTEXT, trace } from "@opentelemetry/api";

const TRACEPARENT = /^(?!ff)[\da-f]{2}-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})(?:$|-)/;

/** Runs synchronous work in the caller's trace, where the recorder looks for it. */
export function inTrace<T>(traceparent: unknown, work: () => T): T {
  const [, traceId, spanId, flags] = TRACEPARENT.exec(String(traceparent)) ?? [];
  if (!traceId || !spanId || !flags) return work();
  const span = { traceId, spanId, traceFlags: Number.parseInt(flags, 16), isRemote: true };
  return context.with(trace.setSpanContext(ROOT_CONTEXT, span), work);
}

/** The SDK brings a context manager, but is loaded only to export. Without it, this one is enough for `inTrace`. */
export function enableTraceContext(): void {
  const marked = ROOT_CONTEXT.setValue(Symbol("probe"), true);
  if (context.with(marked, () => context.active()) === marked) return;
  let active: Context = ROOT_CONTEXT;
  const manager: ContextManager = {
    active: () => active,
    with(inner, work, self, ...args) {
      const outer = active;
      active = inner;
      try {
        return work.apply(self, args);
      } finally {
        active = outer;
      }
    },
    bind: (_context, target) => target,
    enable: () => manager,
    disable: () => manager,
  };
  context.setGlobalContextManager(manager);
}
