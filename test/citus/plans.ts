// Reads PostgreSQL's own plan of a statement, so that SQL of any spelling is understood.

/** Without the branches of an OR, whose conditions need not hold. */
const nodesOf = (node) => [node, ...(node["Node Type"] === "BitmapOr" ? [] : (node.Plans ?? [])).flatMap(nodesOf)];
const conditionsOf = (node) => Object.entries(node).flatMap(([name, text]) => (/Cond$|Filter$/.test(name) ? text : []));

/** The shard key of each table that a part of a plan scans, as its conditions would name it. */
const keysIn = (nodes, keys) =>
  nodes.flatMap((node) => {
    const key = node["Node Type"] === "ModifyTable" ? undefined : keys.find((it) => it.table === node["Relation Name"]);
    return key ? { ...key, name: `${node.Alias}.${key.column}` } : [];
  });

/** The two sides of a join, or a subquery and the rows that it is run for. */
function meetingsAt(node) {
  const inputs = (node.Plans ?? []).filter((input) => input["Parent Relationship"] !== "InitPlan");
  const [subqueries, sides] = [true, false].map((is) =>
    inputs.filter((input) => (input["Parent Relationship"] === "SubPlan") === is).map(nodesOf),
  );
  return [...(node["Join Type"] ? [sides] : []), ...subqueries.map((subquery) => [[node, ...sides.flat()], subquery])];
}

/** Each place where the rows of two tables meet, and whether their shard keys are equal there. */
export async function joinsOf(client, { text, values }, keys) {
  const { rows } = await client.query(`explain (verbose, format json) ${text}`, values);
  return nodesOf(rows[0]["QUERY PLAN"][0].Plan).flatMap((node) => {
    const conditions = nodesOf(node).flatMap(conditionsOf).join().replaceAll('"', "");
    const equal = (a, b) =>
      a.type === b.type && new RegExp(`(?<! OR )\\(${a.name} = ${b.name}\\)(?! OR )`).test(conditions);
    return meetingsAt(node)
      .map((sides) => sides.map((side) => keysIn(side, keys)))
      .filter(([left, right]) => left.length > 0 && right.length > 0)
      .map(([left, right]) => ({ text, onKeys: left.some((a) => right.some((b) => equal(a, b) || equal(b, a))) }));
  });
}

/** What else Citus refuses on a distributed table. */
export function isRefused({ text }, keys) {
  const plain = text.replaceAll('"', "");
  const [, table, assignments = ""] = /^(?:update|insert into) (\w+).*?\bset (.*?)(?: where .*)?$/is.exec(plain) ?? [];
  const { column } = keys.find((key) => key.table === table) ?? {};
  return /\bctid\b|\bfor (?:update|share)\b/i.test(plain) || new RegExp(`(?:^|, )${column} =`).test(assignments);
}
