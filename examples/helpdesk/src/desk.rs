//! The help desk's data and rules. It all lives in memory.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Deserializer, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Open,
    Pending,
    Closed,
}

#[derive(Debug, Clone, Serialize)]
pub struct Ticket {
    id: u64,
    pub title: String,
    pub status: Status,
    priority: String,
    order_id: Option<u64>,
    source: Option<String>,
    resolution: Option<String>,
    internal_notes: &'static str,
}

#[derive(Debug, Default, Deserialize)]
pub struct NewTicket {
    title: String,
    priority: Option<String>,
    order_id: Option<u64>,
    source: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct TicketChange {
    status: Option<Status>,
    /// Absent leaves it as it is, and null clears it.
    #[serde(default, deserialize_with = "present")]
    resolution: Option<Option<String>>,
}

fn present<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(value).map(Some)
}

#[derive(Debug, Clone, Serialize)]
pub struct Order {
    id: u64,
    item: &'static str,
    total: u64,
    refunded: u64,
    customer: Customer,
}

#[derive(Debug, Clone, Serialize)]
struct Customer {
    email: &'static str,
    phone: &'static str,
}

#[derive(Debug, Deserialize)]
pub struct NewRefund {
    amount: u64,
    reason: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Refund {
    id: u64,
    order_id: u64,
    amount: u64,
    reason: Option<String>,
}

#[derive(Debug)]
pub enum Refusal {
    NoSuch(&'static str),
    OnlyLeft(u64),
}

#[derive(Debug, Default)]
pub struct Desk {
    pub tickets: BTreeMap<u64, Ticket>,
    orders: BTreeMap<u64, Order>,
    refunds_by_key: HashMap<String, Refund>,
    last_ticket: u64,
    last_refund: u64,
}

impl Desk {
    pub fn with_samples() -> Self {
        let mut desk = Self::default();
        for (id, item, total, complaint) in [
            (1001, "Desk lamp", 4_900, "The lamp arrived broken"),
            (1002, "Standing desk", 64_900, "The desk will not go up"),
        ] {
            let customer = Customer {
                email: "customer@example.com",
                phone: "555-0100",
            };
            desk.orders.insert(
                id,
                Order {
                    id,
                    item,
                    total,
                    refunded: 0,
                    customer,
                },
            );
            desk.open_ticket(NewTicket {
                title: complaint.to_owned(),
                order_id: Some(id),
                ..NewTicket::default()
            });
        }
        desk
    }

    pub fn open_ticket(&mut self, new: NewTicket) -> Ticket {
        self.last_ticket += 1;
        let ticket = Ticket {
            id: self.last_ticket,
            title: new.title,
            status: Status::Open,
            priority: new.priority.unwrap_or_else(|| "normal".to_owned()),
            order_id: new.order_id,
            source: new.source,
            resolution: None,
            internal_notes: "For staff only.",
        };
        self.tickets.insert(ticket.id, ticket.clone());
        ticket
    }

    pub fn ticket(&mut self, id: u64) -> Result<&mut Ticket, Refusal> {
        self.tickets.get_mut(&id).ok_or(Refusal::NoSuch("ticket"))
    }

    pub fn change_ticket(&mut self, id: u64, change: TicketChange) -> Result<Ticket, Refusal> {
        let ticket = self.ticket(id)?;
        ticket.status = change.status.unwrap_or(ticket.status);
        if let Some(resolution) = change.resolution {
            ticket.resolution = resolution;
        }
        Ok(ticket.clone())
    }

    pub fn order(&mut self, id: u64) -> Result<&mut Order, Refusal> {
        self.orders.get_mut(&id).ok_or(Refusal::NoSuch("order"))
    }

    /// Pays once for each idempotency key.
    pub fn refund(
        &mut self,
        order_id: u64,
        new: NewRefund,
        key: Option<&str>,
    ) -> Result<Refund, Refusal> {
        if let Some(earlier) = key.and_then(|key| self.refunds_by_key.get(key)) {
            return Ok(earlier.clone());
        }
        let order = self.order(order_id)?;
        let left = order.total - order.refunded;
        if new.amount > left {
            return Err(Refusal::OnlyLeft(left));
        }
        order.refunded += new.amount;
        self.last_refund += 1;
        let refund = Refund {
            id: self.last_refund,
            order_id,
            amount: new.amount,
            reason: new.reason,
        };
        self.refunds_by_key
            .extend(key.map(|key| (key.to_owned(), refund.clone())));
        Ok(refund)
    }
}
