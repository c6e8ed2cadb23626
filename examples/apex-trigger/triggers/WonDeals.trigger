trigger WonDeals on Opportunity (after update) {
    Revenue.addWon(Trigger.new);
}
