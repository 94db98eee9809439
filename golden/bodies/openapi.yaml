openapi: 3.1.0
info: {title: Library, version: "2"}
servers: [{url: "https://library.example/v2"}]
security: [{key: []}]
paths:
  /books/{isbn}:
    parameters:
      - {name: isbn, in: path, required: true, schema: {type: string}}
    patch:
      operationId: updateBook
      tags: [books]
      summary: Change a book's details.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [price]
              properties:
                price: {type: number, description: In euros. Tax is included.}
                subtitle: {type: [string, "null"]}
                keywords: {type: array, items: {type: string}}
                shelf: {$ref: "#/components/schemas/Shelf"}
      responses:
        "200":
          description: The book.
          content:
            application/json:
              schema: {type: object, properties: {isbn: {type: string}, price: {type: number}}}
  /covers:
    post:
      operationId: uploadCover
      tags: [books]
      summary: Upload a cover.
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                image: {type: string, format: binary}
                pages: {type: integer}
      responses: {"204": {description: Stored.}}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
  schemas:
    Shelf:
      type: object
      properties:
        label: {type: string, enum: [fiction, science]}
        inside: {$ref: "#/components/schemas/Shelf"}
