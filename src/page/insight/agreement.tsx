import type { FC } from "hono/jsx";
import type { Agreements } from "../../measure/agreement.js";
import { Card, RateFigure, Table } from "../components.js";

const SOURCES = { judge: "The judge", inferred: "Inferred labels" };

export const AgreementCard: FC<{ agreement: Agreements }> = ({ agreement }) => {
  const rows = (["judge", "inferred"] as const)
    .map((source) => ({ name: SOURCES[source], ...agreement[source] }))
    .filter(({ overall }) => overall.total > 0);
  return rows.length === 0 ? null : (
    <Card title="Agreement with reviewers" note="On turns that have both a guessed label and a reviewer's.">
      <Table
        folds
        label="Agreement with reviewers"
        rows={rows}
        columns={[
          { head: "Source", cell: ({ name }) => name },
          { head: "All turns", cell: ({ overall }) => <RateFigure rate={overall} /> },
          { head: "Right turns", cell: ({ whenRight }) => <RateFigure rate={whenRight} /> },
          { head: "Wrong turns", cell: ({ whenWrong }) => <RateFigure rate={whenWrong} /> },
        ]}
      />
    </Card>
  );
};
