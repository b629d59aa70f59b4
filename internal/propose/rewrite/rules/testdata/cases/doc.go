// Package cases has a file for each rule. The rule must fire in the functions named
// Yes..., leaving the text that a "want" comment gives, and in none named No....
package cases

type counter struct{ text string }

func (c *counter) bump() string {
	c.text += "!"
	return "?"
}
