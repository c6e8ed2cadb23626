// Counts a deal twice. docs/guides/apex.md finds out why.
public class Revenue {
    // Adds each won deal to its account's revenue.
    public static void addWon(List<Opportunity> deals) {
        Map<Id, Decimal> won = new Map<Id, Decimal>();
        for (Opportunity deal : deals) {
            if (deal.StageName == 'Closed Won') {
                won.put(deal.AccountId, (won.get(deal.AccountId) ?? 0) + deal.Amount);
            }
        }
        List<Account> accounts = [SELECT AnnualRevenue FROM Account WHERE Id IN :won.keySet()];
        for (Account customer : accounts) {
            customer.AnnualRevenue += won.get(customer.Id);
        }
        update accounts;
    }
}
