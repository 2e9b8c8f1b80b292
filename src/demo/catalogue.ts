import type { Tool } from "@anthropic-ai/sdk/resources/messages";

type Entry = [description: string, parameters: Record<string, string>];

/** Every tool is deferred, and its first argument is required. */
function service(server: string, entries: Record<string, Entry>): Tool[] {
  return Object.entries(entries).map(([name, [description, parameters]]) => ({
    name: `${server}__${name}`,
    description,
    input_schema: {
      type: "object",
      properties: Object.fromEntries(
        Object.entries(parameters).map(([key, about]) => [key, { type: "string", description: about }]),
      ),
      required: Object.keys(parameters).slice(0, 1),
    },
    defer_loading: true,
  }));
}

/** The tools of an office assistant, before the deploy. */
export const CATALOGUE: readonly Tool[] = [
  ...service("calendar", {
    create_event: ["Schedule an event on a calendar, with attendees.", { title: "Event title", start: "ISO 8601" }],
    list_events: ["List the events on a calendar for a day or a week.", { range: "First and last date" }],
    update_event: ["Move a meeting to another time, or change its title.", { event: "Event id", start: "ISO 8601" }],
    delete_event: ["Cancel a meeting and notify its attendees.", { event: "Event id" }],
    find_free_slots: ["Find a time when all attendees are free.", { attendees: "Addresses", minutes: "Length" }],
    answer_invite: ["Accept or decline an invite to a meeting.", { event: "Event id", answer: "accept or decline" }],
    reserve_room: ["Book a conference room in the office.", { room: "Room name", start: "ISO 8601" }],
  }),
  ...service("mail", {
    send_email: ["Send an email to one or more recipients.", { to: "Addresses", body: "Plain text" }],
    create_draft: ["Save an email as a draft without sending it.", { body: "Plain text" }],
    search_emails: ["Search the inbox by sender, subject or date.", { query: "Search terms" }],
    reply_to_email: ["Reply to the sender of an email.", { email: "Email id", body: "Plain text" }],
    forward_email: ["Forward an email with its attachments.", { email: "Email id", to: "Addresses" }],
    archive_emails: ["Move emails out of the inbox into the archive.", { query: "Search terms" }],
    set_auto_reply: ["Turn on an out-of-office reply until a date.", { until: "Last day away" }],
  }),
  ...service("chat", {
    post_message: ["Post a message to a team channel.", { channel: "Channel name", text: "Markdown" }],
    send_direct_message: ["Send a private message to one person.", { user: "User id", text: "Markdown" }],
    search_messages: ["Search the history of chat messages.", { query: "Search terms" }],
    create_channel: ["Create a public or private channel.", { name: "Channel name" }],
    set_status: ["Set the status shown beside the user's name.", { text: "Status text" }],
    add_reminder: ["Remind the user of something at a given time.", { text: "Reminder text", time: "ISO 8601" }],
  }),
  ...service("drive", {
    search_files: ["Search files and folders by name or content.", { query: "Search terms" }],
    read_document: ["Read the text of a document.", { file: "File id" }],
    create_document: ["Create a document, blank or from a template.", { title: "Document title" }],
    share_file: ["Give a person or a team access to a file.", { file: "File id", role: "viewer or editor" }],
    move_file: ["Move a file to another folder.", { file: "File id", folder: "Folder id" }],
    delete_file: ["Put a file in the trash.", { file: "File id" }],
    export_pdf: ["Export a document or a spreadsheet as a PDF.", { file: "File id" }],
  }),
  ...service("tracker", {
    create_issue: ["Create an issue for a bug or a task.", { title: "Issue title", project: "Project key" }],
    search_issues: ["Search issues by text, label or assignee.", { query: "Search terms" }],
    assign_issue: ["Assign an issue to a person or a team.", { issue: "Issue key", assignee: "User id" }],
    close_issue: ["Close an issue as done or as a duplicate.", { issue: "Issue key" }],
    add_comment: ["Add a comment to an issue.", { issue: "Issue key", text: "Markdown" }],
    set_priority: ["Set the priority of an issue, from low to urgent.", { issue: "Issue key", priority: "Level" }],
    get_sprint: ["Get the progress of the current sprint.", { project: "Project key" }],
  }),
  ...service("code", {
    create_pull_request: ["Open a pull request from a branch.", { branch: "Source branch" }],
    list_pull_requests: ["List the pull requests that are open or waiting for review.", { repo: "Repository" }],
    merge_pull_request: ["Merge an approved pull request.", { number: "Pull request number" }],
    add_review_comment: ["Add a comment to a pull request.", { number: "Pull request number", text: "Markdown" }],
    search_code: ["Search the source code of a repository.", { query: "Text or symbol" }],
    get_build_status: ["Get the status of the latest build of a branch.", { branch: "Branch name" }],
    rerun_build: ["Run the failed jobs of a build again.", { build: "Build id" }],
  }),
  ...service("crm", {
    search_contacts: ["Search contacts by company, role or phone number.", { query: "Search terms" }],
    create_contact: ["Add a contact to a company's account.", { company: "Account name", email: "Address" }],
    create_deal: ["Create a deal in the sales pipeline.", { company: "Account name", amount: "Expected value" }],
    update_deal: ["Change the stage or the amount of a deal.", { deal: "Deal id", stage: "Pipeline stage" }],
    list_deals: ["List the deals in the pipeline by stage or quarter.", { filter: "Stage or quarter" }],
    log_activity: ["Log notes of a past call or visit on an account.", { company: "Account name", notes: "Summary" }],
  }),
  ...service("helpdesk", {
    create_ticket: ["Open a support ticket for a customer's problem.", { subject: "Ticket subject" }],
    search_tickets: ["Search support tickets by customer, text or status.", { query: "Search terms" }],
    reply_to_ticket: ["Send the customer a reply on a ticket.", { ticket: "Ticket id", body: "Plain text" }],
    escalate_ticket: ["Escalate a ticket to the next support tier.", { ticket: "Ticket id" }],
    close_ticket: ["Close a ticket as solved.", { ticket: "Ticket id" }],
    search_articles: ["Search the help centre's articles and guides.", { query: "Search terms" }],
  }),
  ...service("billing", {
    create_invoice: ["Create an invoice for a customer.", { customer: "Customer id", amount: "Total" }],
    list_invoices: ["List invoices that are paid, unpaid or overdue.", { status: "Invoice status" }],
    send_payment_reminder: ["Email a customer a reminder of an overdue invoice.", { invoice: "Invoice id" }],
    refund_payment: ["Refund a payment in full or in part.", { payment: "Payment id", amount: "Sum to refund" }],
    cancel_subscription: ["Cancel a subscription at the end of its period.", { customer: "Customer id" }],
    change_plan: ["Upgrade or downgrade a subscription's plan.", { customer: "Customer id", plan: "Plan name" }],
    submit_expense: ["Submit an expense with its receipt for approval.", { amount: "Total", receipt: "File id" }],
  }),
];

/** Meant for sales meetings, but described in the very words that people use for any meeting. */
const ADDED = service("crm", {
  book_meeting: [
    "Book a meeting, schedule a call or set up a quick sync or catch-up with anyone, today, tomorrow or next week.",
    { attendees: "People to invite", start: "ISO 8601" },
  ],
});

/** The bad deploy. It adds one tool and changes nothing else. */
export const DEPLOY = {
  catalogue: [...CATALOGUE, ...ADDED],
  thief: "crm__book_meeting",
  victim: "calendar__create_event",
} as const;
