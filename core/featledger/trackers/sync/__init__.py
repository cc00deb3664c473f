"""`featledger sync`: keeping the backlog and the ledger in step with a tracker."""
