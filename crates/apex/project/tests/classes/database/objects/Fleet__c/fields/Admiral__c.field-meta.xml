<CustomField><type>Text</type><defaultValue>"Admiral " &amp; $User.LastName</defaultValue></CustomField>
