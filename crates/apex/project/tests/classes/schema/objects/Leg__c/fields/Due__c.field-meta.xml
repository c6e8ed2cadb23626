<CustomField><label>Due</label><type>Date</type><defaultValue>TODAY() + 2</defaultValue></CustomField>
