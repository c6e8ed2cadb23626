<CustomField><type>Text</type><formula>Fleet__r.Name &amp; "/" &amp; IF(Length__c > 10, UPPER(Name), TEXT(Length__c * 2))</formula></CustomField>
