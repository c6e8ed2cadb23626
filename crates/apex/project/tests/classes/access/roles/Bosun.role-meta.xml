<Role><name>Bosun</name><parentRole>Captain</parentRole></Role>
