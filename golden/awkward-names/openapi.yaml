openapi: 3.0.3
info: {title: Awkward, version: "1\" */"}
paths:
  /self:
    get:
      operationId: self
      tags: [type]
      summary: "Quotes \" and \\ and {braces} stay text."
      parameters:
        - {name: type, in: query, description: "- [not](a link) */", schema: {type: string}}
        - {name: self, in: query, schema: {type: boolean}}
        - {name: rest, in: query, schema: {type: string}}
        - {name: userId, in: query, schema: {type: integer}}
        - {name: user_id, in: query, schema: {type: integer}}
        - {name: 2fa, in: query, schema: {type: string}}
      responses: {"204": {description: Done.}}
  /group:
    get: {operationId: group, tags: [con], responses: {"204": {description: Done.}}}
  /3d:
    get: {operationId: 3dView, tags: [con], responses: {"204": {description: Done.}}}
