package contract

// StopTest is the activity that ends the checks which a board's merge queue is running.
const StopTest = "StopTest"
