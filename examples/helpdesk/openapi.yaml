openapi: 3.0.3
info:
  title: Helpdesk
  version: 1.0.0
  description: Support tickets, and the orders and refunds that they are about.
servers:
  - url: http://127.0.0.1:8750
tags:
  - {name: tickets, description: Support tickets}
  - {name: orders, description: Orders and refunds}
  - {name: admin, description: Maintenance}

paths:
  /tickets:
    get:
      operationId: listTickets
      tags: [tickets]
      summary: List tickets, newest first
      parameters:
        - {name: status, in: query, schema: {$ref: "#/components/schemas/Status"}}
        - {name: q, in: query, description: Text to find in the title, schema: {type: string}}
      responses:
        "200":
          description: The tickets
          content:
            application/json:
              schema:
                type: object
                properties:
                  total: {type: integer}
                  items: {type: array, items: {$ref: "#/components/schemas/Ticket"}}
    post:
      operationId: createTicket
      tags: [tickets]
      summary: Open a ticket
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [title]
              properties:
                title: {type: string, minLength: 1}
                priority: {type: string, enum: [low, normal, high]}
                order_id: {type: integer, description: The order that the ticket is about}
                source: {type: string, description: The channel that it came through}
      responses:
        "201": {$ref: "#/components/responses/Ticket"}

  /tickets/{id}:
    parameters:
      - {$ref: "#/components/parameters/Id"}
    get:
      operationId: getTicket
      tags: [tickets]
      summary: Get one ticket by its id
      responses:
        "200": {$ref: "#/components/responses/Ticket"}
    patch:
      operationId: updateTicket
      tags: [tickets]
      summary: Change a ticket's status or resolution
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                status: {$ref: "#/components/schemas/Status"}
                resolution: {type: string, nullable: true}
      responses:
        "200": {$ref: "#/components/responses/Ticket"}
    delete:
      operationId: deleteTicket
      tags: [tickets]
      summary: Delete a ticket for good
      responses:
        "204": {description: Deleted}

  /orders/{id}:
    parameters:
      - {$ref: "#/components/parameters/Id"}
    get:
      operationId: getOrder
      tags: [orders]
      summary: Get an order, with what was paid and refunded
      responses:
        "200":
          description: The order
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Order"}

  /orders/{id}/refunds:
    parameters:
      - {$ref: "#/components/parameters/Id"}
    post:
      operationId: refundOrder
      tags: [orders]
      summary: Pay back part or all of an order
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [amount]
              properties:
                amount: {type: integer, minimum: 1, description: In cents}
                reason: {type: string}
      responses:
        "201":
          description: The refund
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Refund"}

  /admin/reset:
    post:
      operationId: resetDesk
      tags: [admin]
      summary: Put all data back as it was at the start
      responses:
        "204": {description: Done}

components:
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: integer, minimum: 1}}
  responses:
    Ticket:
      description: The ticket
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Ticket"}
  schemas:
    Status: {type: string, enum: [open, pending, closed]}
    Ticket:
      type: object
      properties:
        id: {type: integer}
        title: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        priority: {type: string}
        order_id: {type: integer, nullable: true}
        source: {type: string, nullable: true}
        resolution: {type: string, nullable: true}
        internal_notes: {type: string}
    Order:
      type: object
      properties:
        id: {type: integer}
        item: {type: string}
        total: {type: integer, description: In cents}
        refunded: {type: integer, description: In cents}
        customer:
          type: object
          properties:
            email: {type: string}
            phone: {type: string}
    Refund:
      type: object
      properties:
        id: {type: integer}
        order_id: {type: integer}
        amount: {type: integer, description: In cents}
        reason: {type: string, nullable: true}
