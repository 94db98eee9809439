//! The HTTP side of the help-desk API that `openapi.yaml` describes.

mod desk;

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use desk::{Desk, NewRefund, NewTicket, Order, Refund, Refusal, Status, Ticket, TicketChange};

type Shared = State<Arc<Mutex<Desk>>>;
type Found<T> = Result<Json<T>, Refusal>;

pub fn router() -> Router {
    Router::new()
        .route("/tickets", get(list_tickets).post(create_ticket))
        .route(
            "/tickets/{id}",
            get(get_ticket).patch(update_ticket).delete(delete_ticket),
        )
        .route("/orders/{id}", get(get_order))
        .route("/orders/{id}/refunds", post(refund_order))
        .route("/admin/reset", post(reset))
        .with_state(Arc::new(Mutex::new(Desk::with_samples())))
}

#[derive(Deserialize)]
struct Filter {
    status: Option<Status>,
    #[serde(default)]
    q: String,
}

async fn list_tickets(desk: Shared, Query(filter): Query<Filter>) -> Json<Value> {
    let (desk, text) = (desk.lock().await, filter.q.to_lowercase());
    let items: Vec<_> = (desk.tickets.values().rev())
        .filter(|ticket| filter.status.is_none_or(|status| status == ticket.status))
        .filter(|ticket| ticket.title.to_lowercase().contains(&text))
        .collect();
    Json(json!({"total": items.len(), "items": items}))
}

async fn create_ticket(desk: Shared, Json(new): Json<NewTicket>) -> (StatusCode, Json<Ticket>) {
    (
        StatusCode::CREATED,
        Json(desk.lock().await.open_ticket(new)),
    )
}

async fn get_ticket(desk: Shared, Path(id): Path<u64>) -> Found<Ticket> {
    Ok(Json(desk.lock().await.ticket(id)?.clone()))
}

async fn update_ticket(
    desk: Shared,
    Path(id): Path<u64>,
    Json(change): Json<TicketChange>,
) -> Found<Ticket> {
    desk.lock().await.change_ticket(id, change).map(Json)
}

async fn delete_ticket(desk: Shared, Path(id): Path<u64>) -> Result<StatusCode, Refusal> {
    let removed = desk.lock().await.tickets.remove(&id);
    removed
        .map(|_| StatusCode::NO_CONTENT)
        .ok_or(Refusal::NoSuch("ticket"))
}

async fn get_order(desk: Shared, Path(id): Path<u64>) -> Found<Order> {
    Ok(Json(desk.lock().await.order(id)?.clone()))
}

async fn refund_order(
    desk: Shared,
    Path(id): Path<u64>,
    headers: HeaderMap,
    Json(new): Json<NewRefund>,
) -> Result<(StatusCode, Json<Refund>), Refusal> {
    let key = headers
        .get("idempotency-key")
        .and_then(|key| key.to_str().ok());
    Ok((
        StatusCode::CREATED,
        Json(desk.lock().await.refund(id, new, key)?),
    ))
}

async fn reset(desk: Shared) -> StatusCode {
    *desk.lock().await = Desk::with_samples();
    StatusCode::NO_CONTENT
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, message) = match self {
            Self::NoSuch(thing) => (StatusCode::NOT_FOUND, format!("no such {thing}")),
            Self::OnlyLeft(cents) => (
                StatusCode::CONFLICT,
                format!("only {cents} cents are left to refund"),
            ),
        };
        (status, Json(json!({"message": message}))).into_response()
    }
}
