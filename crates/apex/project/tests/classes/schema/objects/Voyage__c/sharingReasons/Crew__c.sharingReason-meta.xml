<SharingReason><label>Crew</label></SharingReason>
