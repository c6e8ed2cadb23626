<CustomField><type>Summary</type><summaryOperation>sum</summaryOperation><summarizedField>Boat__c.Length__c</summarizedField><summaryForeignKey>Boat__c.Fleet__c</summaryForeignKey></CustomField>
