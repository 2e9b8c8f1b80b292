import { clearTimeout, setTimeout } from "node:timers";

/**
 * Waits for `work`, but no longer than `milliseconds`. The timer also keeps the process alive, which nothing else
 * of ours does: the host waits only for what it awaits.
 */
export async function withDeadline<T>(work: Promise<T>, milliseconds: number): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(
      () => reject(new Error(`the store did not answer within ${milliseconds / 1000} s`)),
      milliseconds,
    );
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}
