version: 1
instructions: Look a ticket up before you change it.

# The admin operations stay out, as does any new tag until it is named here.
allow: ["tag:tickets", "tag:orders"]

groups:
  ticket: {match: ["tag:tickets"], description: Support tickets}
  order: {match: ["tag:orders"], description: Orders and refunds}

tools:
  listTickets:
    name: list
    summary: [total, items.id, items.title, items.status]
  getTicket:
    name: get
    summary: [id, title, status, priority, order_id, resolution]
  createTicket:
    name: create
    description: Use when someone reports a problem. Ask for a title first.
    summary: [id, status]
    params:
      title: {schema: {maxLength: 200}}
      source: {value: assistant}
  updateTicket:
    name: update
    summary: [id, status, resolution]
  deleteTicket:
    name: delete

  getOrder:
    name: get
    redact: [customer.phone]
  refundOrder:
    name: refund
    danger: true
    idempotency: {header: Idempotency-Key}
    rate_limit: 5/min
    summary: [id, order_id, amount]

resources:
  ticket: {uri: "helpdesk://tickets/{id}", operation: getTicket}

prompts:
  triage:
    description: Decide what to do about a ticket
    arguments:
      id: {description: The id of the ticket}
    text: Read ticket {id} and its order. Say what went wrong, and whether a refund is due.
