// Counts the orders in the input folder. Written in an editor, so it has no trailer.
return (await api.files.table("in/orders.csv")).length;
