# Has PowerShell complete Stint's commands and flags. Run this file from your $PROFILE.
& "$PSScriptRoot\stint.exe" completion powershell | Out-String | Invoke-Expression
