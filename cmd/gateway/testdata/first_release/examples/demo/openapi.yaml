openapi: 3.1.0
info:
  title: Rooms
  summary: Find and book meeting rooms.
  version: 1.0.0
servers:
  - url: /
paths:
  /rooms:
    get:
      operationId: find_rooms
      summary: Find rooms that are large enough
      parameters:
        - {name: seats, in: query, required: true, schema: {type: integer, minimum: 1}}
      responses:
        "200": {description: The rooms.}
  /bookings:
    post:
      operationId: book_room
      summary: Book a room for a day
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [room, day]
              properties:
                room: {type: integer}
                day: {type: string, format: date}
                catering: {type: boolean}
                guests: {type: array, items: {type: string}}
                budget: {type: [number, "null"]}
      responses:
        "201": {description: The booking.}
