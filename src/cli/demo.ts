export interface DemoFlags {
  store: string;
  port: number;
  json?: boolean;
  once?: boolean;
}
export async function demo(_flags: DemoFlags): Promise<void> {}
