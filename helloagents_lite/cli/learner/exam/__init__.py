"""`exam`: sit the exam with your own agent, and get a page that shows how it went."""
