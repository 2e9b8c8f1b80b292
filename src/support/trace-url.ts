/** A template for links to traces. Other schemes are refused, since a `javascript:` link would run in the page. */
export function isTraceUrl(template: string): boolean {
  return /^https?:\/\//i.test(template) && template.includes("{traceId}");
}
