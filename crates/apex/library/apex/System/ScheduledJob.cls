// It runs once, whenever it is due.
public class ScheduledJob extends Job {
    Schedulable work;

    public ScheduledJob(String name, String cron, Schedulable work) {
        kind = 'ScheduledApex';
        className = Internal.typeOf(work).getName();
        this.work = (Schedulable) Internal.serialized(work);
        cronTrigger = register(name, cron, '7');
    }

    // Gives the Id of a new CronTrigger.
    public static Id register(String name, String cron, String jobType) {
        Datetime next = System.Cron.next(cron);
        String query = 'SELECT COUNT() FROM CronTrigger WHERE CronJobDetail.Name = :name';
        if (Database.Store.open().run(query, new Map<String, Object>{ 'name' => name }) != 0) {
            throw new AsyncException('The Apex job named "' + name + '" is already scheduled for execution.');
        }
        Id detail = Database.Store.saveDirectly(new CronJobDetail(Name = name, JobType = jobType)).Id;
        return Database.Store.saveDirectly(
            new CronTrigger(CronExpression = cron, State = 'WAITING', TimesTriggered = 0, CronJobDetailId = detail, StartTime = Datetime.now(), NextFireTime = next, TimeZoneSidKey = UserInfo.zone())
        ).Id;
    }

    public override void run() {
        transact(Quiddity.SCHEDULED);
    }

    public override void step() {
        SchedulableContextImpl context = new SchedulableContextImpl();
        context.triggerId = cronTrigger;
        work.execute(context);
    }

    // Its AsyncApexJob stays in the queue for as long as its schedule does.
    public override void finish() {
        Database.Store.saveDirectly(key, 'Status', 'Queued');
    }
}
