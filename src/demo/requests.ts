/** What a user asks for. Only the users know `needs`: the agent and the provider get the text alone. */
export interface UserRequest {
  text: string;
  /** The tools that would do it. Empty where none is needed. */
  needs: readonly string[];
  /** `literal` uses the tool's own words. */
  phrasing: "literal" | "casual";
  /** How often it is asked, relative to the others. */
  weight: number;
}

function asks(needs: string | string[], [literal, ...casual]: [string, ...string[]], weight = 1): UserRequest[] {
  return [literal, ...casual].map((text, index) => ({
    text,
    needs: [needs].flat(),
    phrasing: index === 0 ? "literal" : "casual",
    weight,
  }));
}

export const REQUESTS: readonly UserRequest[] = [
  ...asks(
    "calendar__create_event",
    [
      "Create a calendar event for the launch",
      "Book a meeting with the design team tomorrow",
      "Set up a call with the recruiter next week",
      "Set up a quick sync with my manager",
      "Book a catch-up with the new hire on Friday",
      "Schedule a meeting about the roadmap",
      "Set up a meeting today and invite the auditors",
      "Schedule a retro next week",
      "Book a call with the lawyers today",
    ],
    5,
  ),
  ...asks("calendar__list_events", ["List my calendar events for Monday", "Show me my meetings this week"], 2),
  ...asks("calendar__update_event", ["Update the event to start at ten", "Move the standup meeting to Thursday"]),
  ...asks("calendar__delete_event", ["Delete the offsite event", "Scrap the budget meeting"]),
  ...asks("calendar__find_free_slots", ["Find free slots for the interview panel", "When is everyone available?"]),
  ...asks("calendar__answer_invite", ["Decline the invite to the all-hands", "Say yes to the workshop invitation"]),
  ...asks("calendar__reserve_room", ["Reserve a conference room at noon", "Grab us a room for the workshop"]),

  ...asks("mail__send_email", ["Send an email to legal@example.com", "Drop the landlord a line about the lease"], 2),
  ...asks("mail__create_draft", ["Create a draft email to the board", "Draft something for the investors"]),
  ...asks("mail__search_emails", ["Search my emails for the venue quote", "Dig up that mail from the bank"], 2),
  ...asks("mail__reply_to_email", ["Reply to the supplier's email", "Get back to the accountant"]),
  ...asks("mail__forward_email", ["Forward the contract email to finance", "Pass that mail on to payroll"]),
  ...asks("mail__archive_emails", ["Archive the newsletter emails", "Tidy up my inbox"]),
  ...asks("mail__set_auto_reply", ["Set an auto reply until Monday", "Tell anyone who writes that I am on holiday"]),

  ...asks("chat__post_message", ["Post a message in the release channel", "Tell the channel that lunch is here"], 2),
  ...asks("chat__send_direct_message", ["Send a direct message to the designer", "Ping the office manager"], 2),
  ...asks("chat__search_messages", ["Search chat messages for the door code", "What did people say about the outage?"]),
  ...asks("chat__create_channel", ["Create a channel for the migration", "Make a channel for the interns"]),
  ...asks("chat__set_status", ["Set my status to busy", "Change my status to at lunch"]),
  ...asks("chat__add_reminder", ["Add a reminder to water the plants", "Remind me about the invoice at four"]),

  ...asks("drive__search_files", ["Search files for the brand guide", "Where is the pricing deck?"], 2),
  ...asks("drive__read_document", ["Read the onboarding document", "What does the travel doc say?"]),
  ...asks("drive__create_document", ["Create a document for the postmortem", "Start a blank doc for my notes"]),
  ...asks("drive__share_file", ["Share the budget file with finance", "Give the agency access to the deck"]),
  ...asks("drive__move_file", ["Move the file to the legal folder", "Put the deck in the archive folder"]),
  ...asks("drive__delete_file", ["Delete the old logo file", "Trash last year's spreadsheet"]),
  ...asks("drive__export_pdf", ["Export the proposal as a PDF", "I need a printable copy of the handbook"]),

  ...asks("tracker__create_issue", ["Create an issue for the login bug", "Raise a ticket for the flaky test"], 2),
  ...asks("tracker__search_issues", ["Search issues with the security label", "Find the bugs about checkout"]),
  ...asks("tracker__assign_issue", ["Assign the issue to the platform team", "Hand the export bug to whoever is free"]),
  ...asks("tracker__close_issue", ["Close the issue as a duplicate", "The typo task is done"]),
  ...asks("tracker__add_comment", ["Add a comment to the caching issue", "Leave a comment on the timeout bug"]),
  ...asks("tracker__set_priority", ["Set the issue's priority to high", "Bump the crash bug to urgent"]),
  ...asks("tracker__get_sprint", ["Get the current sprint's progress", "How is the sprint going?"]),

  ...asks("code__create_pull_request", ["Create a pull request from my branch", "Raise a PR for the hotfix"]),
  ...asks("code__list_pull_requests", ["List the open pull requests", "Which PRs are waiting for review?"]),
  ...asks("code__merge_pull_request", ["Merge pull request 412", "Land the approved PR"]),
  ...asks("code__add_review_comment", ["Add a review comment to pull request 97", "Leave a comment on the parser PR"]),
  ...asks("code__search_code", ["Search the code for retryPolicy", "Where in the source do we parse dates?"]),
  ...asks("code__get_build_status", ["Get the build status of main", "Is CI green?"]),
  ...asks("code__rerun_build", ["Rerun the failed build", "Kick CI again"]),

  ...asks("crm__search_contacts", ["Search contacts at the hotel chain", "Find the buyer's phone number"]),
  ...asks("crm__create_contact", ["Create a contact for buyer@example.com", "Add their new CTO as a contact"]),
  ...asks("crm__create_deal", ["Create a deal for the renewal", "Add an opportunity for the airline"]),
  ...asks("crm__update_deal", ["Update the deal's stage to won", "The hospital signed, so mark it won"]),
  ...asks("crm__list_deals", ["List the deals closing this quarter", "Show me the sales pipeline"]),
  ...asks("crm__log_activity", ["Log the activity on the bakery's account", "Log my notes from the client visit"]),

  ...asks("helpdesk__create_ticket", ["Create a support ticket for the retailer", "A client has an issue logging in"]),
  ...asks("helpdesk__search_tickets", ["Search tickets about late delivery", "Find complaints about the app"]),
  ...asks("helpdesk__reply_to_ticket", ["Reply to ticket 5531", "Answer the customer on that ticket"]),
  ...asks("helpdesk__escalate_ticket", ["Escalate ticket 7208", "This ticket needs the next tier"]),
  ...asks("helpdesk__close_ticket", ["Close ticket 6140 as solved", "Close the customer's issue"]),
  ...asks("helpdesk__search_articles", ["Search help articles on passwords", "Find the guide to single sign-on"]),

  ...asks("billing__create_invoice", ["Create an invoice for the consulting", "Bill the client for March"]),
  ...asks("billing__list_invoices", ["List the overdue invoices", "Who still owes us money?"]),
  ...asks("billing__send_payment_reminder", ["Send a payment reminder to the gym", "Chase the overdue invoice"]),
  ...asks("billing__refund_payment", ["Refund the duplicate payment", "Give the customer their money back"]),
  ...asks("billing__cancel_subscription", ["Cancel the studio's subscription", "End the subscription of the cafe"]),
  ...asks("billing__change_plan", ["Change the school's plan to annual", "Upgrade them to the business plan"]),
  ...asks("billing__submit_expense", ["Submit an expense for the train", "Expense this taxi receipt"]),

  ...asks(
    ["drive__export_pdf", "mail__send_email"],
    ["Export the report as a PDF, then send an email to the board", "Make a PDF of the quote, then mail the client"],
  ),
  ...asks(
    ["code__merge_pull_request", "tracker__close_issue"],
    ["Merge pull request 88, then close the issue", "Land the PR, then close the bug"],
  ),
  ...asks(
    ["billing__refund_payment", "helpdesk__reply_to_ticket"],
    ["Refund the payment, then reply to the ticket", "Refund them, then answer the ticket"],
  ),

  ...asks(
    [],
    [
      "Explain what a pull request is",
      "Thanks, that is all for now",
      "Good morning",
      "Why do teams work in sprints?",
      "Suggest a polite way to decline an invite",
      "Explain how an invoice differs from a receipt",
      "Translate 'kind regards' into French",
      "Any tips for a good status update?",
    ],
    2,
  ),
];
