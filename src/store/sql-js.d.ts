declare module "sql.js/dist/sql-wasm-inline.js" {
  interface Database {
    exec(text: string, parameters?: readonly unknown[]): { columns: string[]; values: unknown[][] }[];
    close(): void;
  }
  export default function start(): Promise<{ Database: new () => Database }>;
}
