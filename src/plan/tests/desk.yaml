openapi: 3.1.0
info: {title: Desk, version: "1"}
servers: [{url: "https://desk.example/v1"}]
tags: [{name: tickets, description: "Support <b>tickets</b>. And more."}]
security: [{bearer: []}]
paths:
  /tickets:
    get:
      operationId: listTickets
      tags: [tickets]
      summary: List tickets
      parameters:
        - {name: user_id, in: query, schema: {type: string}}
        - {name: status, in: query, schema: {type: string, enum: [open, closed]}}
      responses:
        200:
          content:
            application/json:
              schema:
                properties:
                  "@odata.count": {type: integer}
                  items: {type: array, items: {$ref: "#/components/schemas/Ticket"}}
    post:
      operationId: createTicket
      tags: [tickets]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [title, user_id]
              properties:
                title: {type: string, maxLength: 500}
                user_id: {type: string}
                pin: {type: string, format: password}
                assignee: {$ref: "#/components/schemas/Person"}
      responses: &ticket
        200: {content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}}
  /tickets/{id}:
    get: {operationId: getTicket, tags: [tickets], responses: *ticket}
    delete: {operationId: deleteTicket, tags: [tickets]}
  /orders/{id}:
    get: {operationId: getOrder}
  /orders/{id}/history:
    get: {operationId: getHistory, deprecated: true}
  /exports:
    post:
      operationId: startExport
      responses:
        202: {content: {application/json: {schema: {properties: {job: {type: string}}}}}}
  /jobs/{id}:
    get:
      operationId: getJob
      security: []
      responses:
        200: {content: {application/json: {schema: {properties: {state: {type: string}}}}}}
  /broken:
    get: {operationId: broken, parameters: [{$ref: "#/nowhere"}]}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
  schemas:
    Person:
      properties: {email: {type: string}, phone: {type: string}}
    Ticket:
      properties:
        id: {type: integer}
        status: {type: string}
        cost: {type: integer, description: What it cost.}
        labels: {type: array, items: {type: string}}
        created: {type: integer, format: unix-time}
        touched: {type: integer}
        door_code: {type: string, writeOnly: true}
        assignee: {$ref: "#/components/schemas/Person"}
