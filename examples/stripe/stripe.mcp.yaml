# yaml-language-server: $schema=../../docs/annotations.schema.json
#
# Answer customers' billing questions: 10 of Stripe's operations.

version: 1
name: stripe-mcp
instructions: >-
  Find the customer first, then their charges, invoices or subscriptions. Amounts are whole numbers
  in the currency's minor unit: 1250 is 12.50 USD, but 1250 JPY. While `has_more` is true, give the
  last id of the page as `starting_after`.

# The spec also offers basic authentication, with the same key.
auth: {scheme: bearer, variable: STRIPE_API_KEY}
# The version that the spec describes. Without it, replies follow the account's own.
headers:
  Stripe-Version: "2022-11-15"

limits: {writes: 10/min, budget: 2000/day}

allow:
  - GetCustomersSearch
  - GetCharges
  - GetDisputes
  - GetRefunds
  - PostRefunds
  - GetInvoices
  - PostInvoicesInvoiceSend
  - GetSubscriptions
  - DeleteSubscriptionsSubscriptionExposedId
  - GetBalance

groups:
  customer: {match: ["/v1/customers/**"], description: Customers}
  charge: {match: ["/v1/charges", "/v1/refunds", "/v1/disputes"], description: "Payments, refunds and disputes"}
  invoice: {match: ["/v1/invoices/**"], description: Invoices}
  subscription: {match: ["/v1/subscriptions/**"], description: Subscriptions}
  balance: {match: ["/v1/balance"], description: The account's own funds}

defaults:
  params:
    # A summary would drop the expanded objects anyway.
    expand: {hide: true}
    test_clock: {hide: true}
    transfer_group: {hide: true}
    limit: {schema: {minimum: 1, maximum: 100}, description: Items on a page. 10 if left out.}
    starting_after: {description: "The last id of a page, to get the next."}
    ending_before: {hide: true}
    created: {description: "A range of Unix times in seconds, such as {\"gte\": 1735689600}."}

tools:
  # Stripe honours this header on every POST, though its spec does not say so. That makes a retry safe.
  POST /**:
    idempotency: {header: Idempotency-Key}

  GetCustomersSearch:
    name: search
    description: Find a customer by email address, name or phone number. Start here, since the other tools take a customer's id.
    params:
      query: {description: "As in `email:'ann@example.com'` or, for part of a name, `name~'ann'`."}
      page: {description: The next_page of an earlier result.}
    # The spec marks its Unix times, so `created` and its like also come as ISO 8601.
    summary: [has_more, next_page, data.id, data.name, data.email, data.delinquent, data.created]

  GetCharges:
    name: list
    description: List a customer's payments, newest first, with why one failed and how much of it was refunded.
    summary:
      - has_more
      - data.id
      - data.customer
      - data.description
      - data.status
      - data.failure_message
      - {path: data.amount, unit: minor units}
      - {path: data.amount_refunded, unit: minor units}
      - data.currency
      - data.disputed
      - data.created

  GetDisputes:
    name: list_disputes
    description: List the payments that customers have contested with their banks, and when the evidence is due.
    summary:
      - has_more
      - data.id
      - data.charge
      - data.status
      - data.reason
      - {path: data.amount, unit: minor units}
      - data.currency
      - data.evidence_details.due_by

  GetRefunds:
    name: list_refunds
    description: See whether a payment was refunded, and whether the money has gone out.
    summary:
      - has_more
      - data.id
      - data.charge
      - data.status
      - data.failure_reason
      - {path: data.amount, unit: minor units}
      - data.currency
      - data.created

  PostRefunds:
    name: refund
    description: Pay back all or part of a charge. It cannot be undone, so check what was refunded before.
    danger: human
    rate_limit: 5/min
    cost: 100
    params:
      amount: {schema: {minimum: 1}, description: "In the currency's minor unit. If left out, all that remains of the charge."}
      charge: {description: "The charge to pay back, from charge_list."}
      # `fraudulent` would also put the card on a block list.
      reason: {schema: {enum: [duplicate, requested_by_customer]}, description: Why it is refunded.}
      metadata: {value: {source: assistant}}
      # Only a charge can be refunded, and only to where the money came from.
      currency: {hide: true}
      customer: {hide: true}
      instructions_email: {hide: true}
      origin: {hide: true}
      payment_intent: {hide: true}
      refund_application_fee: {hide: true}
      reverse_transfer: {hide: true}
    summary: [id, charge, status, {path: amount, unit: minor units}, currency]

  GetInvoices:
    name: list
    description: List a customer's invoices, newest first. Those with the status `open` are unpaid.
    summary:
      - has_more
      - data.id
      - data.number
      - data.customer
      - data.status
      - data.collection_method
      - {path: data.total, unit: minor units}
      - {path: data.amount_remaining, unit: minor units}
      - data.currency
      - data.due_date
      - data.created

  PostInvoicesInvoiceSend:
    name: send
    description: Email an invoice to its customer now. Its collection_method must be send_invoice.
    danger: true
    summary: [id, number, status, customer_email]

  GetSubscriptions:
    name: list
    description: List what a customer subscribes to, at what price, and when it renews. Give the status `all` to include ended ones.
    summary:
      - has_more
      - data.id
      - data.customer
      - data.status
      - data.currency
      - data.items.data.quantity
      - data.items.data.price.nickname
      - {path: data.items.data.price.unit_amount, unit: minor units}
      - data.items.data.price.recurring.interval
      - data.current_period_end
      - data.cancel_at_period_end

  DeleteSubscriptionsSubscriptionExposedId:
    name: cancel
    description: End a subscription now, not at the end of its period. It cannot be resumed, and nothing is refunded.
    danger: human
    params:
      subscription_exposed_id: {schema: {pattern: "^sub_"}, description: The subscription's id.}
      invoice_now: {hide: true}
      prorate: {hide: true}
    summary: [id, customer, status, canceled_at]

  GetBalance:
    name: get
    description: See how much money the account holds in each currency, available now or still pending.
    summary:
      - {path: available.amount, unit: minor units}
      - available.currency
      - {path: pending.amount, unit: minor units}
      - pending.currency
