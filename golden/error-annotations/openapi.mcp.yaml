version: 1
tools:
  listOrders:
    dangr: true
