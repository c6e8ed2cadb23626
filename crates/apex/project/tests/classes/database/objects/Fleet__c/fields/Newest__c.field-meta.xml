<CustomField><type>Summary</type><summaryOperation>max</summaryOperation><summarizedField>Boat__c.Launched__c</summarizedField><summaryForeignKey>Boat__c.Fleet__c</summaryForeignKey></CustomField>
