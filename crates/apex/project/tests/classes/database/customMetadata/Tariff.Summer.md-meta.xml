<CustomMetadata><label>Summer</label><values><field>Rate__c</field><value>2.5</value></values></CustomMetadata>
