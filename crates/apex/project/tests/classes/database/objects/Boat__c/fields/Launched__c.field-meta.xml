<CustomField><type>Date</type><defaultValue>TODAY() - 1</defaultValue></CustomField>
