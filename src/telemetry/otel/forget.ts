import type { Observable } from "@opentelemetry/api";
import { isObject } from "../../providers/json.js";

/**
 * Makes the SDK forget every series of one of our gauges, and says whether it could.
 *
 * The specification has a series end when it is no longer observed. The JavaScript SDK instead exports its last value
 * for ever, and counts it against the cardinality limit. No public call undoes that, so this empties the gauge's own
 * storage, and only if that has exactly the shape that we know.
 */
export function forgetSeries(gauge: Observable): boolean {
  const storages: unknown = Reflect.get(gauge, "_metricStorages");
  if (!Array.isArray(storages)) return false;
  const resets = storages.map(resetOf);
  if (resets.includes(undefined)) return false;
  for (const reset of resets) reset?.();
  return true;
}

function resetOf(storage: unknown): (() => void) | undefined {
  const delta = field(storage, "_deltaMetricStorage");
  const temporal = field(storage, "_temporalMetricStorage");
  const [history, unreported] = [field(temporal, "_reportHistory"), field(temporal, "_unreportedAccumulations")];
  const tables = ["_cumulativeMemoStorage", "_activeCollectionStorage"];
  const Table = field(field(delta, "_cumulativeMemoStorage"), "constructor");
  if (!isObject(delta) || !(history instanceof Map) || !(unreported instanceof Map)) return undefined;
  if (typeof Table !== "function" || !tables.every((name) => delta[name] instanceof Table)) return undefined;
  return () => {
    for (const name of tables) Reflect.set(delta, name, Reflect.construct(Table, []));
    for (const reader of unreported.keys()) unreported.set(reader, []);
    history.clear();
  };
}

function field(holder: unknown, name: string): unknown {
  return isObject(holder) ? holder[name] : undefined;
}
