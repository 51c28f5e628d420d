const reply = await api.fetch_with_oauth("shop", "/v1/orders");
return (await reply.json()).orders.reduce((sum, order) => sum + order.total, 0);

// Gatehouse skill, format 1
// description: Totals the orders
